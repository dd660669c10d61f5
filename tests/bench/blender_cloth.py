"""Blender's side of shirt.lua and dressed.lua. It prints the seconds that simulating took, on the wall and of the CPU,
and saves the points in the form of an NPZ export.

    blender -b --python blender_cloth.py -- shirt SHIRT.obj OUT.npz FRAMES
    blender -b --python blender_cloth.py -- dressed BODY.obj OURS.npz OUT.npz FRAMES

BODY.obj is the wearer exported at rest. OURS.npz is an export of dressed.lua's bake, which gives the moving skin, the
skirt's rest shape and the path of its waistband. Y is up, as in those files.

On one thread, give Blender `-t 1` and OMP_NUM_THREADS=1. With the first alone, idle OpenMP threads double its CPU time.
"""
import pathlib
import struct
import sys
import tempfile
import time

import bpy
import numpy as np

FPS = 30
EASE_FRAMES = 15  # from the rest pose to the take's first
WARMUP_FRAMES = 30
DROP = 0.1
FLOOR_THICKNESS = 0.02  # Blender's default; the shirt falls through a thin floor
SELF_DISTANCE = 0.002
MARGIN = 0.005  # as ours; Blender's defaults would float the cloth 35 mm off the skin
STEPS = 10  # a frame; with the preset's 5, and a collision quality of 2, legs pass through the skirt
COLLISION_QUALITY = 4

scene = bpy.context.scene
folder = tempfile.TemporaryDirectory()


def read_obj(path):
    rows = [line.split() for line in pathlib.Path(path).read_text().splitlines()]
    points = [[float(word) for word in row[1:4]] for row in rows if row[:1] == ["v"]]
    faces = [[int(word.split("/")[0]) - 1 for word in row[1:]] for row in rows if row[:1] == ["f"]]
    return np.array(points), np.array(faces)


def add_mesh(name, frames, faces):
    """An object that takes the shape of each of `frames` in turn, from frame 0."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(frames[0].tolist(), [], faces.tolist())
    thing = bpy.data.objects.new(name, mesh)
    scene.collection.objects.link(thing)
    if len(frames) > 1:
        path = pathlib.Path(folder.name, name + ".pc2")
        header = struct.pack("<12siiffi", b"POINTCACHE2", 1, frames.shape[1], 0, 1, len(frames))
        path.write_bytes(header + frames.astype("<f4").tobytes())
        cache = thing.modifiers.new("cache", "MESH_CACHE")
        cache.cache_format, cache.filepath = "PC2", str(path)
    return thing


def add_collider(name, frames, faces, thickness):
    thing = add_mesh(name, frames, faces)
    thing.modifiers.new("collision", "COLLISION")
    thing.collision.thickness_outer = thickness


def add_cotton(name, frames, faces):
    thing = add_mesh(name, frames, faces)
    cloth = thing.modifiers.new("cloth", "CLOTH")
    with bpy.context.temp_override(cloth=cloth):
        bpy.utils.execfile(bpy.utils.preset_find("Cotton", "cloth"))
    cloth.settings.quality = STEPS
    cloth.collision_settings.collision_quality = COLLISION_QUALITY
    cloth.collision_settings.distance_min = MARGIN / 2
    cloth.collision_settings.use_self_collision = True
    cloth.collision_settings.self_distance_min = SELF_DISTANCE
    return thing


def simulate(thing, count):
    """Its points on frames 0 to count - 1."""
    cache = thing.modifiers["cloth"].point_cache
    cache.frame_start, cache.frame_end = 0, count
    points = np.empty((count, len(thing.data.vertices), 3), np.float32)
    for frame in range(count):
        scene.frame_set(frame)
        thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices.foreach_get("co", points[frame].ravel())
        if frame == 0:
            wall, cpu = time.perf_counter(), time.process_time()
    print("cloth_seconds", time.perf_counter() - wall, "cloth_cpu_seconds", time.process_time() - cpu)
    return points


def shirt(count, path):
    points, triangles = read_obj(path)
    floor = points[:, 1].min() - DROP - FLOOR_THICKNESS
    corners = [[x, floor, z] for x, z in ((-2, -2), (-2, 2), (2, 2), (2, -2))]
    add_collider("floor", np.array([corners]), np.array([[0, 1, 2, 3]]), FLOOR_THICKNESS)
    thing = add_cotton("shirt", points[None], triangles)
    return {"shirt/points": simulate(thing, count), "shirt/triangles": triangles}


def with_lead_in(rest, frames, start, velocity):
    """Puts before `frames` an ease from `rest`, moved to `start`, and a warm-up in their first pose. The warm-up gathers
    `velocity`, since the take begins in mid-stride and Blender's cloth cannot be given a velocity to start with."""
    t = np.linspace(0, 1, EASE_FRAMES, endpoint=False)[:, None, None]
    ease = rest + start + (frames[0] - rest - start) * t * t * (3 - 2 * t)
    t = np.linspace(0, 1, WARMUP_FRAMES, endpoint=False)[:, None, None]
    run_up = velocity * WARMUP_FRAMES / 2
    return np.concatenate([ease - run_up, frames[0] + run_up * (t * t - 1), frames])


def dressed(count, body_path, ours_path):
    ours = dict(np.load(ours_path))
    skin, skirt, skirt_rest = ours["skin/points"], ours["skirt/points"], ours["skirt_rest/points"][0]
    waist = np.flatnonzero(skirt_rest[:, 1] > skirt_rest[:, 1].max() - 1e-4)
    start = (skirt[0] - skirt_rest)[waist].mean(0)
    velocity = (skirt[1] - skirt[0])[waist].mean(0) * (1, 0, 1)
    body = with_lead_in(read_obj(body_path)[0], skin, start, velocity)
    add_collider("skin", body, ours["skin/triangles"], MARGIN / 2)
    thing = add_cotton("skirt", with_lead_in(skirt_rest, skirt, start, velocity), ours["skirt/triangles"])
    thing.vertex_groups.new(name="waist").add(waist.tolist(), 1, "REPLACE")
    thing.modifiers["cloth"].settings.vertex_group_mass = "waist"  # only these follow the cache
    lead_in = EASE_FRAMES + WARMUP_FRAMES
    return {**ours, "skin/points": skin[:count], "skirt/points": simulate(thing, lead_in + count)[lead_in:]}


name, *inputs, output, frame_count = sys.argv[sys.argv.index("--") + 1 :]
for default in list(bpy.data.objects):
    bpy.data.objects.remove(default)
scene.render.fps, scene.frame_start, scene.frame_current, scene.gravity = FPS, 0, 0, (0, -9.81, 0)
np.savez(output, **{"shirt": shirt, "dressed": dressed}[name](int(frame_count), *inputs))
