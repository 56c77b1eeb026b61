"""The examples, and the code of the README and the manual."""

from __future__ import annotations

import re
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

import hssbem

ROOT = Path(__file__).parents[2]


def load_example(name: str) -> Any:
    return SimpleNamespace(**runpy.run_path(str(ROOT / "python" / "examples" / f"{name}.py")))


registration, retraction = load_example("registration"), load_example("retraction")


def python_blocks(page: str) -> list[str]:
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def lobe() -> Any:
    return retraction.build_model(hssbem.Mesh.create_ellipsoid([0.08, 0.05, 0.018], 600), 200)


def play(env: Any, seed: int) -> tuple[Any, float, dict[str, Any]]:
    """Returns the observations of an episode of the scripted policy, its return, and its last details."""
    observations, total = [env.reset(seed=seed)[0]], 0.0
    while True:
        observation, reward, terminated, truncated, info = env.step(retraction.scripted_policy(observations[-1]))
        observations.append(observation)
        total += reward
        if terminated or truncated:
            return np.array(observations), total, info


def test_the_readme_lifts_a_tip(capsys: pytest.CaptureFixture[str]) -> None:
    (block,) = python_blocks("README.md")
    names: dict[str, Any] = {}
    exec(block, names)
    body, tip = names["body"], names["x"].argmax()
    assert body.displacements[tip] == pytest.approx([0, 0, 0.02])
    assert body.forces[tip, 2] > 0
    assert capsys.readouterr().out == f"{body.get_node_forces([tip])} N\n"


def test_the_code_of_the_manual_runs_in_its_order() -> None:
    names: dict[str, Any] = {}
    for block in python_blocks("docs/python.md"):
        if "nibabel" not in block:
            exec(block, names)
    top = names["heights"].argmax()
    assert names["displacements"][top] == pytest.approx([0, 0, -0.002])
    soft, stiff = (body.displacements[top, 2] for body in names["bodies"])
    assert soft / stiff == pytest.approx(2, rel=0.02)


def test_registration_finds_the_targets(capsys: pytest.CaptureFixture[str]) -> None:
    registration.main(["--triangles", "300"])
    before, after = map(float, re.findall(r"off by (\S+) mm", capsys.readouterr().out))
    assert before > 10
    assert after < 2


def test_a_lobe_on_its_edge_is_laid_flat() -> None:
    mesh = retraction.lay_flat(hssbem.Mesh.create_ellipsoid([0.07, 0.02, 0.045], 600))
    assert mesh.positions.max(axis=0) == pytest.approx([0.07, 0.045, 0.02], rel=0.05)


def test_retraction_takes_a_mesh_in_millimetres(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    hssbem.Mesh.create_ellipsoid([70, 20, 45], 600).write(tmp_path / "organ.ply")
    retraction.main([str(tmp_path / "organ.ply"), "--triangles", "200", "--scenes", "2"])
    assert capsys.readouterr().out.count("exposed the target") == 2


@pytest.mark.parametrize("seed", range(3))
def test_the_scripted_policy_lifts_the_lobe_off_the_target(lobe: Any, seed: int) -> None:
    observations, total, info = play(retraction.Retraction(lobe), seed)
    assert info["is_success"]
    assert observations[[0, -1], retraction.EXPOSURE].tolist() == [0, 1]
    assert observations[-1, retraction.TIP][2] > 0.01
    assert observations[-1, retraction.FORCE] @ observations[-1, retraction.TIP] < 0
    assert 0.9 < total < 1


def test_an_idle_grasper_exposes_nothing_until_time_runs_out(lobe: Any) -> None:
    env = retraction.Retraction(lobe)
    env.reset(seed=0)
    results = [env.step([0, 0, 0, -1])[1:4] for _ in range(retraction.MOST_STEPS)]
    assert results == [(0, False, False)] * (retraction.MOST_STEPS - 1) + [(0, False, True)]


def test_a_reset_replays_the_same_bits(lobe: Any) -> None:
    env = retraction.Retraction(lobe)
    first, shape = play(env, 1)[0], env.body.displacements
    assert not np.array_equal(play(env, 2)[0][0], first[0])
    assert play(env, 1)[0].tobytes() == first.tobytes()
    assert env.body.displacements.tobytes() == shape.tobytes()


def test_scenes_on_threads_give_the_bits_of_scenes_alone_and_then_reset(lobe: Any) -> None:
    alone = [play(retraction.Retraction(lobe), 5 + index)[0] for index in range(3)]
    with ThreadPoolExecutor(3) as pool:
        vector = retraction.VectorRetraction(lobe, 3, pool)
        steps = [vector.reset(seed=5)[0]]
        for _ in range(max(map(len, alone))):
            steps.append(vector.step([retraction.scripted_policy(row) for row in steps[-1]])[0])
    for together, expected in zip(np.swapaxes(steps, 0, 1), alone):
        assert together[: len(expected)].tobytes() == expected.tobytes()
        assert together[len(expected), [retraction.IS_HOLDING, retraction.EXPOSURE]].tolist() == [0, 0]
