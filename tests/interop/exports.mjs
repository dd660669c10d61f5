// Khronos' validator and three.js on many files in one process: node exports.mjs FILE.glb...
// Prints "FILE ERRORS" for each. Where FILE.json holds {fps, joints: {NAME: [frame][xyz]}} or {fps, node, points:
// [frame][vertex][xyz]}, the furthest that three.js puts one from there follows.
import fs from 'node:fs';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import * as THREE from 'three';
import validator from 'gltf-validator';

globalThis.self = globalThis;

const placeOf = (mesh, i) => mesh.getVertexPosition(i, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld);

// Each vertex under a node, with the point that it stands for: its own number in a whole mesh, else the nearest now.
function pairVertices(node, points) {
  const pairs = [];
  node.traverse((mesh) => {
    for (let i = 0; mesh.isMesh && i < mesh.geometry.attributes.position.count; i++) {
      const place = placeOf(mesh, i);
      const distances = mesh === node ? [] : points.map((point) => place.distanceTo(new THREE.Vector3(...point)));
      pairs.push([mesh, i, mesh === node ? i : distances.indexOf(Math.min(...distances))]);
    }
  });
  if (new Set(pairs.map((pair) => pair[2])).size !== points.length) throw new Error('some point has no vertex');
  return pairs;
}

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
  let pairs;
  const compare = (found, expected) => (worst = Math.max(worst, found.distanceTo(new THREE.Vector3(...expected))));
  (points ?? tracks[0][1]).forEach((_, frame) => {
    mixer.setTime(frame / fps);
    gltf.scene.updateMatrixWorld(true);
    for (const [joint, at] of tracks) compare(joint.getWorldPosition(v), at[frame]);
    pairs ??= points ? pairVertices(mesh, points[0]) : [];
    for (const [patch, i, point] of pairs) compare(placeOf(patch, i), points[frame][point]);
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
