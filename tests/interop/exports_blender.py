"""Imports s.glb, s.bvh and s.pc2 into Blender, and prints how far each is from s.npz, which NumPy reads."""
import bpy
import numpy

baked = numpy.load("s.npz")
bones = list(baked["hero/bones"])
scene = bpy.context.scene


def imported(operator, **options):
    for old in list(bpy.data.objects):
        bpy.data.objects.remove(old)
    scene.render.fps = 30
    operator(**options)


def joints():
    rig = next(o for o in scene.objects if o.type == "ARMATURE")
    return [rig.matrix_world @ rig.pose.bones[name].head for name in bones]


def vertices():
    cloth = scene.objects["flag"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [cloth.matrix_world @ vertex.co for vertex in cloth.data.vertices]


def report(label, channel, positions, first_frame=0):
    worst = 0
    for frame in baked["frame"][::7]:
        scene.frame_set(int(frame) + first_frame)
        y_up = numpy.array([(p.x, p.z, -p.y) for p in positions()])
        worst = max(worst, numpy.abs(y_up - baked[channel][frame]).max())
    print("miss", label, worst)


# The importers of Debian 12's Blender use a name that its NumPy has dropped, and a mode that its Python has.
numpy.bool = bool
imported(bpy.ops.import_scene.gltf, filepath="s.glb")
report("glb_joints", "hero/joints", joints)
report("glb_cloth", "flag/points", vertices)

from io_anim_bvh import import_bvh  # noqa: E402

import_bvh.open = lambda path, mode: open(path)
imported(bpy.ops.import_anim.bvh, filepath="s.bvh")
report("bvh", "hero/joints", joints, first_frame=1)

imported(bpy.ops.wm.obj_import, filepath="s.obj")
cache = scene.objects["flag"].modifiers.new("cache", "MESH_CACHE")
cache.cache_format, cache.filepath = "PC2", "s.pc2"
report("pc2", "flag/points", vertices)
