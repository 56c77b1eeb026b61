"""An environment in the style of Gymnasium: a grasper retracts a lobe until a camera sees the target beneath it.

    python3 retraction.py [MESH] [--scenes 4] [--threads 2] [--picture retraction.png]

Units are metres, seconds and newtons, and z is up. The lobe is the end of the organ where x is highest.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import hssbem

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]
Info = dict[str, Any]

STEP_SECONDS = 0.05
STEP_LENGTH = 0.004
MOST_STEPS = 60
SAFE_FORCE = 5.0
JAW_LENGTH = 0.02
# These are the distances of each jaw from the grasper's axis.
JAW_OPEN = 0.016
JAW_CLOSED = 0.008
# The target is a square of nine points, which the camera looks at from above and beyond the lobe's tip.
TARGET_POINTS = 0.003 * np.array([(x, y, 0.0) for x in (-1, 0, 1) for y in (-1, 0, 1)])
CAMERA_FROM_TIP = np.array([0.1, 0.0, 0.1])

# These are the parts of an observation. Places are relative to the lobe's tip at rest.
GRASPER, TIP, TARGET, FORCE = (slice(start, start + 3) for start in (0, 3, 6, 9))
IS_HOLDING, EXPOSURE = 12, 13


def lay_flat(surface: hssbem.Mesh) -> hssbem.Mesh:
    """Turns an organ about x so that the lobe is thinnest along z, and fits between the jaws."""
    x = surface.positions[:, 0]
    lobe = surface.positions[x > x.max() - 2 * JAW_LENGTH]
    y, z = np.linalg.eigh(np.cov(lobe[:, 1:].T))[1][:, 0]
    return surface.transform([[1, 0, 0, 0], [0, z, -y, 0], [0, y, z, 0]])


def build_model(surface: hssbem.Mesh, triangle_count: int) -> hssbem.Model:
    """Builds an organ that is anchored over the third of its length that is farthest from the lobe."""
    mesh = surface.prepare(triangle_count).prepared
    x = mesh.positions[:, 0]
    builder = hssbem.Builder(mesh, young=3000, poisson=0.45)
    builder.fix(np.flatnonzero(x < x.min() + np.ptp(x) / 3))
    return hssbem.Model.build(builder)


class Retraction:
    """One scene, with Gymnasium's reset and step.

    An action is four numbers from -1 to 1: the grasper's velocity, and its jaws, which close if that is positive. An
    observation is 14 numbers. The reward is the gain in the share of the target that is seen, less a cost for force.
    An episode terminates when the whole target is seen, or when the force is unsafe.
    """

    def __init__(self, model: hssbem.Model) -> None:
        self.body = hssbem.Body(model)
        jaws = [hssbem.Tool.create_capsule(0.002, [-JAW_LENGTH / 2, 0, 0], [JAW_LENGTH / 2, 0, 0]) for _ in range(2)]
        self.grasper = hssbem.Tool.create_instrument(jaws)
        self.scene = hssbem.Scene()
        self.scene.add_body(self.body)
        self.scene.add_tool(self.grasper)
        self.grasp = hssbem.Grasp(self.scene, self.grasper, 0, 1)

        self._tip_node = int(model.node_positions[:, 0].argmax())
        self._origin: Array = model.node_positions[self._tip_node]
        self._position = np.array([0.03, 0.0, 0.0])
        self._move_jaws(JAW_OPEN)
        self.grasper.teleport(self._origin + self._position)
        self.scene.step(STEP_SECONDS)
        self._start = hssbem.Snapshot(self.scene)
        self._start.save()
        self._random = np.random.default_rng()
        self.reset()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Returns to the saved state, with the grasper and the target in new places."""
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._start.restore()
        self._position = self._random.uniform([0.02, -0.01, -0.01], [0.03, 0.01, 0.01])
        self.grasper.teleport(self._origin + self._position)
        # The line of sight passes through the lobe, a little behind its tip.
        behind_tip = self._random.uniform([-0.018, -0.003, 0], [-0.012, 0.003, 0])
        self._target = behind_tip + 0.4 * (behind_tip - CAMERA_FROM_TIP)
        self._step_count = 0
        self._exposure = self._measure_exposure()
        return self._observe(), {}

    def step(self, action: ArrayLike) -> tuple[Array, float, bool, bool, Info]:
        """Returns the observation, the reward, whether the episode has terminated or is truncated, and details."""
        command = np.clip(np.asarray(action, np.float64), -1, 1)
        closes = command[3] > 0
        self._position = self._position + STEP_LENGTH * command[:3]
        self.grasper.move(self._origin + self._position)
        self._move_jaws(JAW_CLOSED if closes else JAW_OPEN)
        if not closes:
            self.grasp.release()
        self.scene.step(STEP_SECONDS)
        if closes and not self.grasp.holds(self.body):
            self.grasp.attach()

        self._step_count += 1
        earlier, self._exposure = self._exposure, self._measure_exposure()
        observation = self._observe()
        force = float(np.linalg.norm(observation[FORCE]))
        reward = self._exposure - earlier - 0.01 * force / SAFE_FORCE
        is_success = self._exposure == 1 and force <= SAFE_FORCE
        terminated = is_success or force > SAFE_FORCE
        return observation, reward, terminated, self._step_count >= MOST_STEPS, {"is_success": is_success}

    def _move_jaws(self, distance: float) -> None:
        self.grasper.move_part(0, [0, 0, distance])
        self.grasper.move_part(1, [0, 0, -distance])

    def _measure_exposure(self) -> float:
        rays = self._target + TARGET_POINTS - CAMERA_FROM_TIP
        seen = 0
        for ray, length in zip(rays, np.linalg.norm(rays, axis=1)):
            hit = self.scene.cast_ray(self._origin + CAMERA_FROM_TIP, ray / length)
            seen += int(hit.body is None or hit.distance > length)
        return seen / len(rays)

    def _observe(self) -> Array:
        grasper = self.grasper.pose.position - self._origin
        tip = self.body.get_node_displacements([self._tip_node])[0]
        flags = [self.grasp.holds(self.body), self._exposure]
        return np.concatenate([grasper, tip, self._target, self.grasper.force.force, flags])


class VectorRetraction:
    """Many scenes that share one model, stepped on the threads of a pool. Each result has a row for each scene.

    As in Gymnasium's vector environments, the step after the end of an episode ignores its action and resets the scene.
    """

    def __init__(self, model: hssbem.Model, count: int, pool: Executor) -> None:
        self.envs = [Retraction(model) for _ in range(count)]
        self._pool = pool
        self._has_ended: Flags = np.zeros(count, bool)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Resets each scene, with the seed plus its index."""
        self._has_ended[:] = False
        starts = [env.reset(seed=None if seed is None else seed + index)[0] for index, env in enumerate(self.envs)]
        return np.array(starts), {}

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Flags, Flags, Info]:
        """Steps all scenes. They run side by side, since a scene's step releases the GIL."""
        rows = np.asarray(actions, np.float64).reshape(len(self.envs), 4)
        *columns, infos = zip(*self._pool.map(self._step_one, self.envs, rows, self._has_ended))
        observations, rewards, terminated, truncated = (np.array(column) for column in columns)
        self._has_ended = terminated | truncated
        info = {"is_success": np.array([each["is_success"] for each in infos])}
        return observations, rewards, terminated, truncated, info

    @staticmethod
    def _step_one(env: Retraction, action: Array, has_ended: bool) -> tuple[Array, float, bool, bool, Info]:
        return (env.reset()[0], 0.0, False, False, {"is_success": False}) if has_ended else env.step(action)


def scripted_policy(observation: Array) -> Array:
    """Puts the jaws round the lobe's tip, closes them, and pulls up and back."""
    if observation[IS_HOLDING]:
        return np.array([-0.4, 0, 1, 1])
    way = observation[TIP] - observation[GRASPER]
    has_arrived = np.linalg.norm(way) < STEP_LENGTH
    return np.append(np.clip(way / STEP_LENGTH, -1, 1), 1 if has_arrived else -1)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Retracts a lobe in several scenes, with a scripted policy.")
    parser.add_argument("mesh", nargs="?", help="an organ in millimetres; by default it is an ellipsoid")
    parser.add_argument("--triangles", type=int, default=1000)
    parser.add_argument("--scenes", type=int, default=4)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--picture", help="a file in which to draw the first scene's end; this needs Matplotlib")
    options = parser.parse_args(arguments)

    if options.mesh:
        surface = lay_flat(hssbem.Mesh.read(options.mesh).scale(0.001))
    else:
        surface = hssbem.Mesh.create_ellipsoid([0.08, 0.05, 0.018], 2000)
    model = build_model(surface, options.triangles)

    with ThreadPoolExecutor(options.threads) as pool:
        vector = VectorRetraction(model, options.scenes, pool)
        observations, _ = vector.reset(seed=0)
        is_running = np.ones(options.scenes, bool)
        for step in range(1, MOST_STEPS + 1):
            observations, _, terminated, truncated, info = vector.step([scripted_policy(row) for row in observations])
            for index in np.flatnonzero(is_running & (terminated | truncated)):
                is_running[index] = False
                outcome = "exposed the target" if info["is_success"][index] else "failed"
                force = np.linalg.norm(observations[index, FORCE])
                print(f"scene {index} {outcome} after {step} steps, with {force:.2f} N")
                if index == 0 and options.picture:
                    vector.envs[0].body.picture(options.picture, label="displacement (m)", towards=(0, 1, -0.2))
            if not is_running.any():
                break


if __name__ == "__main__":
    main()
