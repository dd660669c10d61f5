/* The solver's tolerances and tuning constants, each with its unit and what turning it costs. Changing any of them
 * moves simulated results, and so raises SOLVER_REVISION. */
#pragma once

/* Time. */

/* Per second. What need not be done in every substep is done once a slice. */
#define SLICES_PER_SECOND 60.0
/* Of a substep of the full length: the least time over which a correction counts as velocity. With less, a very short
 * step turns what is left of earlier errors into a great speed. */
#define LEAST_RESPONSE 0.125
/* s. It bounds the count of substeps. */
#define LONGEST_STEP 3600.0

/* What a stiffness means, at a softness of 1. docs/bodies.md promises these. */

#define WAVE_SPEED 10.0     /* m/s */
#define ROPE_RIGIDITY 1.0   /* m^4/s^2: flexural rigidity over density */
#define CLOTH_RIGIDITY 0.01 /* likewise */

/* Chains. A tension is measured by what it does: it moves each end of a link by that many times the link. */

/* A tension. Past it, sideways waves cross more than a link in a substep, and grow, so a span stretches instead. */
#define MOST_TENSION 0.35F
/* The tension that a chain's own weight may put on a link. Less takes more substeps, and bears a harder pull. */
#define WEIGHT_TENSION 0.01
/* m/s^2: the least gravity that a chain is refined for. */
#define USUAL_GRAVITY 9.81
/* Substeps for each of the world's. It bounds the cost of a very fine rope. */
enum { MOST_REFINEMENT = 32 };
/* Scaled compliances. The systems of a straight chain between two pins are singular, and floats cannot solve one that
 * is close to that. The first stretches a link by 0.05% at the greatest tension. */
#define LEAST_CHAIN_COMPLIANCE 1e-3
#define LEAST_CHAIN_BEND_COMPLIANCE 1e-4
/* A scaled compliance: of the plain spring that takes over an overloaded link. Less is unstable. */
#define OVERLOAD_COMPLIANCE 6.0F
/* Of a substep: a link pulls along where it lay this far through it. At 0 no energy is lost, as in SHAKE; at 1 a
 * pendulum visibly runs down. A little damps the shortest waves. */
#define PULL_TIME 0.125F
/* Of MOST_TENSION: the most that is stable for a link that pulls along where it lies now. */
#define VIOLENT_SHARE 0.5F
/* Of the difference between neighbours' velocities in an overloaded span. This stops the shortest wave in a substep. */
#define CALMING 0.25F

/* Rods. */

/* A scaled stiffness, for each unit of the rod's mass and for up to so many points: that of a link that is not to
 * stretch or shear. Its square bounds a joint's. Less lets a heavy load stretch the rod; more loses digits. */
#define ROD_RIGID 1e3
#define ROD_MOST_POINTS 1e3
/* Of that stiffness: the mass of a pin. */
#define ROD_PIN_MASS 1e18
/* Of a link's stiffness against swinging: what it keeps against twisting, so that rounding cannot make that negative.
 */
#define ROD_ROUNDING 1e-13
/* The most that one rigidity is of the other. More loses digits. */
#define ROD_WIDEST_RATIO 1e6
/* Of the mean link: the least radius that gives a link its inertia. With none, a free rod's spin has no answer. */
#define ROD_LEAST_RADIUS 0.01
/* Newton's rounds in a substep, which go on while a link turns by more radians than this; it is then too long by half
 * the square. No link turns further in one round than the last figure, beyond which the linear system says nothing. */
enum { ROD_ROUNDS = 8 };
#define ROD_SETTLED_TURN 0.03
#define ROD_LONGEST_TURN 0.7
/* A round is solved again where a link's load is this many times what was allowed for, plus a tension, in a chain's
 * measure, that is stable with no allowance. */
#define ROD_LOAD_GROWTH 1.5
#define ROD_SAFE_LOAD 0.1

/* Loads and riggings. An island's load is the weight of all that is in it. */

/* The tension that the load may put on a spring. It is about the strain of a surface that bears it all, and how far, in
 * links, a taut rope is pulled into a collider before contact pushes it out. Less takes more substeps. */
#define LOAD_TENSION 0.05
/* Particles times refinement. It bounds what a load costs a large body, which stretches instead. */
#define MOST_LOADED_WORK 32768.0
/* Times its own weight: the load that a rope which may knot is refined for. */
#define KNOT_LOAD 10.0
/* Of a stiff link under the load. Less makes a hanging weight ring for longer on whatever else holds it. */
#define LOADED_STRAIN 1e-3
/* s: its damper over its stiffness. With less, a dropped weight stretches it further, and bounces. */
#define RETARDATION_TIME 0.04
/* The strain past which it keeps only this share of its stiffness, so that pins cannot pull a knot through itself. */
#define YIELD_STRAIN 0.01
#define YIELDED_STIFFNESS 0.02
/* Of a link that is pushed together by the rope's own weight. Less lets a plumb rope prop up a heavy weight. */
#define SLACK_STRAIN 5e-3
/* m: of a stiff tie under the load. */
#define TIE_STRETCH 1e-5
/* Times the load: the most that a tie pulls with. With more, ties that cannot all hold tear their bodies apart. */
#define STRONGEST_TIE 1000.0
/* The strain past which a spring resists turning as its whole stretch would make it. Less damps a fast swing. */
#define WRENCHED_STRAIN 0.25
/* Of its span: a spring that changes by more in a substep pulls along where it lies now, which loses energy. */
#define GENTLE_TURN 0.1
/* Over the inertia of its lighter end: the stiffest spring that leaves enough digits of that end's mass. */
#define STIFFEST_RIGGING 1e10
/* Solves in a substep, while links go slack or taut, or are snatched. Fewer let a snatched rope thrash. */
enum { RIGGING_ROUNDS = 4 };
/* m/s^2: how fast a tie slows down as it draws its ends together. More than gravity would toss what it lifts. */
#define TIE_BRAKING 4.0
/* Times a cloth's damping, and at most so much per second: that of a rigid body whose whole weight it bears. With
 * less, a crate bounces on a deck for many seconds. */
#define BORNE_DAMPING 30.0
#define MOST_BORNE_DAMPING 10.0
/* m/s: the fastest that a rigged rope is lifted out of an overlap. It lifts its load too, which more would toss. */
#define RIGGED_OPENING_SPEED 0.02
/* Sweeps over the contacts that bear loads, while any changes a speed by more than so many m/s. With fewer, or a
 * greater speed, a rope creeps over a rough bar. */
enum { LOAD_SWEEPS = 24 };
#define SETTLED_SLIP 2e-3
/* The cosine within which a rigid body and a collider are on opposite sides of a particle, and pinch it. */
#define PINCH_COSINE 0.95
/* Likewise, within which they are level with one another. Less lets a rug that is pulled toss what stands on it. */
#define LEVEL_COSINE 0.9999
/* Of a link's sagitta, and at most of the rope's radius: how far a loaded rope's links may cut into a round shape. */
#define CHORD_ALLOWANCE 1.5
#define DEEPEST_CHORD 0.75
/* rad: how far out of line a link pushes. With none, a plumb rope never buckles, and a flat one folds in its plane. */
#define IMPERFECTION 0.03
/* Of its link: the farthest that a rigged rope moves between two searches for contacts. With more it drags on a bar. */
#define RIGGED_TRAVEL 0.005
/* Of the distance that contact keeps: how far from a tie it is left out. */
#define TIE_CLEARANCE 2.0

/* Surfaces and volumes. */

/* Of the air's drag through a surface: its drag along it. */
#define SKIN_FRICTION 0.02F
/* The strain that a tether allows for each unit of softness, which is what the weight of 20 m of the material gives,
 * and for each unit of `tear`. With less, tethers hold springs that are meant to stretch or to tear. */
#define TETHER_SLACK 2.0
/* Of the mean particle's: the least mass of a particle, and the least area beside an edge. Likewise the least
 * length of an edge, and the least area of a triangle over its squared sides. With less, slivers jitter. */
#define LEAST_SHARE 1e-3
/* A ratio of lengths: a triangle that is thinner has no side to bend toward. */
#define THINNEST_HINGE 1e-3
/* Of its edge: a hinge that is nearer to flat at rest is flat. */
#define FLAT_HINGE 1e-4
/* The sum of the squared factors of a hinge's free corners. With less they have no leverage, and would be flung. */
#define LEAST_HINGE_LEVERAGE 1e-2
/* Of a body's radius: the most that its volume constraint moves a particle in a substep. */
#define LONGEST_SWELLING 0.25
/* Of the cube of the mean spring: a closed surface with less inside is a sheet with two sides. */
#define LEAST_VOLUME 1e-4

/* Solid jelly. */

/* The least spacing of its hidden particles: in the spacing of its surface's, and as a count along its longest side.
 * The first keeps a coarse surface from being a few heavy points on a fine inside. */
#define FINEST_FILLING 0.5
#define LONGEST_FILLING 64.0
/* The most of the mass that they have. With more, the surface is too light to bear the rest. */
#define FULLEST_FILLING 0.75
/* How many times as soft its edges are as its inside. With less, the surface wrinkles where it is squeezed. */
#define SKIN_SOFTNESS 4.0
/* Of the body's longest side: the largest cell of a level of clusters. One that is larger adds little to the whole. */
#define LARGEST_CLUSTER_CELL 0.6
/* A particle with less weight in a cluster is left out of it. */
#define LEAST_CLUSTER_WEIGHT 1e-3F
/* About twice the square of a cluster's width over its length. One that is thinner is a line. */
#define THINNEST_CLUSTER 2e-3
/* How near to a rotation a cluster's fit must come, and the most rounds that it is given. */
#define ROTATION_MISS 2e-6F
enum { ROTATION_ROUNDS = 16 };
/* The substeps that a wave is to take along its longest side, and the most for each of the world's. With fewer, a small
 * or stiff solid is softer than it says. */
#define SOLID_CROSSING 40.0
enum { MOST_SOLID_REFINEMENT = 4 };
/* What a solid has where it is not told. The first is the softness of a cube of 1 m. It is divided by the longest side,
 * so that any size sags by the same share, and by how slender the shape is; with more, an animal on thin legs rocks
 * over. The second is its viscosity, as a share of the time that a wave takes along that side. */
#define SOLID_SOFTNESS 0.25
#define SOLID_VISCOSITY 0.1

/* Contact with colliders. */

/* Rounds of a run of points that is pushed from one collider into another. Fewer leave points deeper in a crease. */
enum { CREASE_ROUNDS = 12 };
/* m: a smaller push is no reason for another round. */
#define SETTLED_PUSH 1e-4F
/* m: a greater push is reason enough, since it may end in a collider already passed. */
#define LARGE_PUSH 2e-3F
/* Lengths of strand from a buried pin, over the pin's depth: what it is given to get out in, and that within which a
 * point that is well inside already is left there. With less, a leash that starts through a character is wound round
 * it. */
#define WAY_OUT 2.0F
#define WAY_THROUGH 6.0F
/* Of the pin's depth. */
#define WELL_INSIDE 0.1F
/* m: below this, an offset has no direction. */
#define SHORTEST_OFFSET 1e-12F
/* Of a region's distance from the origin: a margin that covers the rounding of bounds in floats. */
#define BOUNDS_ROUNDING 1e-4
/* Of its size: how much a body's region is widened. More asks the broad phase less often, and keeps more colliders. */
#define REGION_SLACK 0.05F
/* How far rounding may put a ray's hit outside its triangle, in cells, or behind its origin, in metres. */
#define RAY_TOLERANCE 1e-9
/* Of a triangle: how far neighbours overlap for a line, so that rounding leaves no crack between them. */
#define TRIANGLE_OVERLAP 1e-6

/* Surface contact. */

/* Of the world's substeps, between searches for contacts; or as many more, up to a slice, as it takes two surfaces to
 * move past one another by so many thicknesses. More is faster, and misses more. */
enum { SEARCH_SUBSTEPS = 4 };
#define SEARCH_TRAVEL 4.0
/* Of the distance that is kept: how far to search, beyond where things are heading. */
#define SEARCH_MARGIN 1.5F
/* m: how far to search where only crossings are wanted. */
#define CROSSING_MARGIN 1e-5F
/* Mean springs: the most that a solid's push widens the search between bodies. More costs with its square. */
#define LONGEST_REACH 1.0
/* m/s: allowed for in grouping bodies, beyond their own speed. */
#define UNFORESEEN_SPEED 3.0
/* m: the least that a surface keeps from a solid's triangles, which have no inside to tell it by. */
#define LEAST_MARGIN 1e-3
/* m, and mean springs: a surface's thickness, where none is given, is the less of the two. */
#define USUAL_SHELL 0.004
#define THICKEST_SHELL 0.3
/* Mean springs: the unevenness that lets a flat sheet buckle. */
#define ROUGHNESS 1e-5
/* Of its thickness: the least that a surface keeps from where it is closer to itself at rest. */
#define THINNEST_SHARE 0.25
/* The sine of the angle by which a feature's neighbours may lean toward a contact with a vertex, and toward one with
 * an edge. With less, surfaces that turn or slide between two searches pass through one another; more makes more
 * contacts, of which some drag on a smooth surface. */
#define CONE_TOLERANCE 0.5F
#define EDGE_CONE_TOLERANCE 0.7F
/* Cloth is hard pressed, as when it is wrung, where so many of its contacts with cloth, and so many for each particle,
 * bear on springs that are stretched by this share of the strain at which it slips. It is then searched with wider
 * cones, and more often by the square of its excess. Higher figures are faster, and let wrung cloth snap through
 * itself. */
enum { PRESSED_CONTACTS = 8 };
#define PRESSED_SHARE 0.01
#define TAUT_SHARE 0.2F
#define PRESSED_CONE_TOLERANCE 0.9F
/* Of those counts: from this, fast cloth is searched twice as often, as when it lands in a heap. */
#define CROWDED_PRESSURE 0.1
/* Of the distance that is kept: what hard pressed cloth may give up, and the further rounds that keep the rest. */
#define CUSHION_SHARE 0.5F
enum { PRESSED_ROUNDS = 32 };
/* Of the strain at which it slips: cloth that is stretched so far passes through cloth, so that no tangle swells. */
#define OVERLOADED_SHARE 8.0F
/* The cosine between two faces from which their edge is a crease. */
#define CREASE_COSINE 0.0F
/* A crossing between features within so many edges of one another is in a crease. That is spread to this share of its
 * size at rest, so many times as fast as an overlap is undone. */
enum { CREASE_EDGES = 2 };
#define CREASE_SPREAD 0.9
#define CREASE_HASTE 3.0F
/* The length of the mean of the unit normals at a solid's vertex or edge, from which it is flat there. */
#define FLAT_MEAN_NORMAL 0.98F
/* The cosine between the normals of neighbouring faces from which they cannot touch. Less is faster, and lets a tight
 * crease cross itself. */
#define SMOOTH_COSINE 0.7F
/* Sines: edges that are nearer to parallel meet by their ends, and an edge that is nearer to a face's plane does not
 * cross it. */
#define PARALLEL_SINE 1e-2F
#define COPLANAR_SINE 1e-4F
/* Of an overlap: what is undone in SEARCH_SUBSTEPS; and the fastest that it is, in m/s. More makes a heap jitter. */
#define OPENING_SHARE 0.5F
#define OPENING_SPEED 0.2F
/* m/s: the fastest that a contact moves particles beyond stopping them. Contacts that conflict add energy with more. */
#define PUSHING_SPEED 0.3F
/* m/s: cloth that lies on something still, and moves more slowly, stays where it is. With less, a heap creeps. */
#define SLEEPING_SPEED 0.03F
/* The sum of the squared weights of a contact's free particles. With less they would be flung. */
#define LEAST_CONTACT_LEVERAGE 0.02F
/* Rounds over the contacts in a substep, while any moves by more than SETTLED_PUSH; and the gap, in metres, within
 * which one takes part after the first. Fewer let layers press through one another. */
enum { CONTACT_ROUNDS = 4 };
#define CLOSE_GAP 1e-3F
/* The length of the mean of a contour's unit normals. With less, it goes round something. */
#define LEAST_CONTOUR_DIRECTION 0.25
/* The majority, as a share of a contour's crossings, that says it goes round a limb and not round a bump. */
#define LEAST_DISTAL_VOTE 0.5
/* The cosine between two sheets' normals from which they lie along one another. */
#define ALIGNED_COSINE 0.5
/* A contour that turns by less than about this many radians says nothing of the second sheet. */
#define LEAST_CONTOUR_VOTE 1.0
/* The strain, beyond what its softness allows, at which cloth lets go of a solid that it is caught on; and a length in
 * mean springs on top, so that a sliver does not set it off. Less lets a limb through a tight garment. */
#define SLIP_STRAIN 0.25
#define SLIP_SOFTNESS 1.0 /* more of that strain, for each unit of softness */
#define SLIP_ALLOWANCE 0.05

/* Fabrics and garments. */

/* How many times as soft a fabric's grid is along its diagonals as along its threads. */
#define SHEAR_SOFTNESS 10.0
/* A scaled compliance: a single iteration cannot make a bend stiffer than about this. */
#define LEAST_BEND_COMPLIANCE 6.0
/* Substeps for each of the world's. It bounds the cost of a fine, stiff fabric. */
enum { MOST_FABRIC_REFINEMENT = 16 };
/* Of the character's size: cloth that is nearer to the skin, and faces within this cosine of it, takes its weights. */
#define CLOSE_TO_SKIN 0.02
#define FACING_COSINE 0.5
/* Of the gap to a mesh that covers it: the most that cloth is lifted. More shows through that mesh. */
#define HEADROOM_SHARE 0.25
/* Of lifting a garment clear of the skin. More spreads each lift further, and costs in proportion. */
enum { LIFTING_ROUNDS = 12 };
/* Of the character's size: the most of a buried root that is drawn back; and the steps in which it is. */
#define DEEPEST_ROOT 0.08
enum { WITHDRAWING_ROUNDS = 48 };
/* Of its length: an edge that this shortens so far pushes its other end along. Less makes slivers. */
#define CROWDED_SHARE 0.4
/* Of blending the weights of cloth that is not over the skin. Fewer leave steps in them, which stretch a loose collar.
 */
enum { BLENDING_ROUNDS = 20 };
/* Metres of freedom for each metre along the cloth, where it lies on the skin and where it hangs clear. With 2 it can
 * turn right over; less holds it nearer to its skinned shape. */
#define TIGHT_FREEDOM 0.2
#define LOOSE_FREEDOM 2.0
/* Of the character's size: the freedom of cloth over the rim of a hole in the skin. More lets the hole show. */
#define RIM_FREEDOM 0.003
/* The sine of the slope by which a border must face upward to hold a garment; and the share of the steepest one's that
 * the others need. A piece with no such border hangs from this share of its height, at the top. */
#define LEAST_ANCHOR_SLOPE 0.02
#define ANCHOR_SLOPE_SHARE 0.7
#define ANCHOR_HEIGHT_SHARE 0.1
/* Easing in: seconds of falling at rest, seconds of taking up the pose, steps a second, and damping per second. */
#define FALLING_SECONDS 0.5
#define POSING_SECONDS 0.5
#define EASING_RATE 30.0
#define EASING_DAMPING 5.0

/* Self-collision between points. */

/* Substeps between searches for close pairs. More is faster, and misses more pairs. */
enum { SELF_COLLISION_SUBSTEPS = 4 };
/* For each particle. Pairs past that are left out. */
enum { PAIRS_PER_PARTICLE = 32 };
/* Thicknesses: the margin is for what the velocities do not foretell. */
#define SEARCH_RADIUS 1.35F
/* Of their distance at rest: what particles that are closer than a thickness there keep. */
#define REST_SHARE 0.75F
/* Of an overlap: what one substep takes back. More makes a heap jitter. */
#define OVERLAP_RECOVERY 0.25
/* Thicknesses a second: the most that an overlap throws two particles apart at. */
#define PARTING_SPEED 100.0

/* Pins that jump. */

/* Of the mean spring: a shorter jump needs no settling. */
#define LEAST_JUMP 1e-3
/* rad: likewise, for a clamp. */
#define LEAST_JUMP_ANGLE 1e-3
#define SETTLING_SECONDS 0.25
#define SETTLING_DAMPING 100.0 /* per second */

/* Spring bones. */

/* Hz, at a stiffness of one half. docs/world.md promises it. */
#define HALF_STIFF_HERTZ 2.0
/* The most that the springs at a node may add up to, times the square of a substep. They turn unstable at 2. */
#define STABLE_STIFFNESS 1.0
/* The stiffness of the links between strands. More keeps a skirt from flaring. */
#define CROSS_LINK_STIFFNESS 0.9
/* Of the widest gap between neighbouring strands: ends that are nearer are joined too. */
#define RING_GAP 1.5
/* Of a link: it is given a new length once the pose has changed it by this much, which rounding never does. */
#define LENGTH_TOLERANCE 1e-4
