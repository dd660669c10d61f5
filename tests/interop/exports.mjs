// Khronos' validator and three.js on many files in one process: node exports.mjs FILE.glb...
// Prints "FILE ERRORS" for each. Where FILE.json holds {fps, joints: {NAME: [frame][xyz]}} or {fps, node, points:
// [frame][vertex][xyz]}, the furthest that three.js puts one from there follows.
import fs from 'node:fs';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import * as THREE from 'three';
import validator from 'gltf-validator';

globalThis.self = globalThis;

async function worstMiss(bytes, { fps, joints, node, points }) {
  const noTextures = () => ({ name: 'no_textures', loadTexture: async () => new THREE.Texture() });
  const gltf = await new GLTFLoader().register(noTextures).parseAsync(bytes.buffer, '');
  const find = (name) => gltf.parser.getDependency('node', gltf.parser.json.nodes.findIndex((n) => n.name === name));
  const tracks = await Promise.all(Object.entries(joints ?? {}).map(async ([name, at]) => [await find(name), at]));
  const mesh = points && (await find(node));
  const mixer = new THREE.AnimationMixer(gltf.scene);
  mixer.clipAction(gltf.animations[0]).setLoop(THREE.LoopOnce).play().clampWhenFinished = true;
  const v = new THREE.Vector3();
  let worst = 0;
  const compare = (found, expected) => (worst = Math.max(worst, found.distanceTo(new THREE.Vector3(...expected))));
  (points ?? tracks[0][1]).forEach((_, frame) => {
    mixer.setTime(frame / fps);
    gltf.scene.updateMatrixWorld(true);
    for (const [joint, at] of tracks) compare(joint.getWorldPosition(v), at[frame]);
    points?.[frame].forEach((point, i) => compare(mesh.getVertexPosition(i, v).applyMatrix4(mesh.matrixWorld), point));
  });
  return worst;
}

for (const file of process.argv.slice(2)) {
  const bytes = new Uint8Array(fs.readFileSync(file));
  const { issues } = await validator.validateBytes(bytes);
  for (const m of issues.messages.filter((m) => m.severity === 0).slice(0, 5)) console.error(file, m.code, m.pointer);
  const expected = file.replace(/glb$/, 'json');
  const miss = fs.existsSync(expected) ? await worstMiss(bytes, JSON.parse(fs.readFileSync(expected))) : '';
  console.log(file, issues.numErrors, miss);
}
