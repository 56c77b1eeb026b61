"""What C's declarations cannot say. A key is a parameter's name, or "call.parameter" for one call alone.

Calls are named without their prefix. An array that is not listed here stops the build.
"""

from __future__ import annotations

from typing import TypeVar

Value = TypeVar("Value")


def for_each(names: str, value: Value) -> dict[str, Value]:
    return dict.fromkeys(names.split(), value)


def look_up(table: dict[str, Value], call: str, parameter: str) -> Value | None:
    return table.get(f"{call}.{parameter}", table.get(parameter))


ROW_CALLS = ("body_add_rows", "body_add_one_sided_rows", "body_get_compliance", "body_apply_compliance")

# The shape of one item of an array. The count that comes before the array tells how many items it has.
ITEM_SHAPES = {
    **for_each("nodes other_nodes vertices triangles indices numbers sources", "()"),
    **for_each("amplitudes compliances distances hertz lengths pressures ratios seconds stresses targets", "()"),
    **for_each("von_mises is_anchored is_inside slides states", "()"),
    **for_each("body_get_row_forces.forces body_apply_compliance.forces body_apply_compliance.displacements", "()"),
    **for_each("xyz positions points seen_points normals directions forces target_displacements", "(3,)"),
    **for_each("weights parents values mesh_create.triangles", "(3,)"),
    **for_each("stress strain", "(6,)"),
    **for_each("stiffness matrices stress_get_principal.directions", "(3, 3)"),
    **{f"{call}.nodes": "() if weights is None else (3,)" for call in ROW_CALLS},
    "uv": "(3, 2)",
    "ends": "(2, 3)",
    "entries": "(count,)",
}

# The shapes of arrays of a fixed length that are not vectors.
FIXED_SHAPES = {12: "(3, 4)", 6: "(2, 3)"}

# Counts that the handles know. Any other is that of an array that was given, or else an argument.
NODE_COUNT = "c.hssbem_model_node_count(c.hssbem_body_model({}._handle))"
KNOWN_COUNTS = {
    "node_count": NODE_COUNT.format("self"),
    "scene_get_pressures.node_count": NODE_COUNT.format("body"),
    "model_get_mode_shape.node_count": "self.node_count",
    "model_get_frequencies.count": "self.mode_count",
    "body_get_mode_amplitudes.count": "self.model.mode_count",
    "builder_get_fixed.count": "self.fixed_count",
    "contact_count": "self.contact_count",
    "tie_count": "self.count",
    **for_each("mesh_displace.vertex_count display_get_parents.vertex_count", "self.vertex_count"),
    **for_each("display_set_normals.vertex_count display_get_normals.vertex_count", "self.vertex_count"),
    "mesh_with_texture_coordinates.triangle_count": "self.triangle_count",
    "display_get_sources.triangle_count": "self.mesh.triangle_count",
    **{f"probe_get_{what}.count": "self.point_count" for what in ("inside", "displacements", "stresses", "strains")},
}

# The shapes of the arrays that calls return. They are shown without a copy, unless they can change.
RETURNED_SHAPES = {
    "mesh_positions": "(self.vertex_count, 3)",
    "mesh_triangles": "(self.triangle_count, 3)",
    "mesh_twins": "(self.triangle_count,)",
    "mesh_texture_coordinates": "(self.triangle_count, 3, 2)",
    "model_node_positions": "(self.node_count, 3)",
    "model_node_areas": "(self.node_count,)",
    "model_anchors": "(self.anchor_count,)",
    "selection_vertices": "(self.count,)",
}
CHANGING_ARRAYS = {"selection_vertices"}

# The results that can be NULL after a call has succeeded. The name of a call stands for what it returns.
OPTIONAL_RESULTS = {"mesh_twins", "mesh_texture_coordinates", "cutter_run.cut", "cutter_copy_sheet.sheet"}

# Arguments that can be left out. Those whose default is None are passed as NULL.
DEFAULTS = {
    **for_each("rotation_wxyz weights compliances numbers ties_add.other handover_create.scene", "None"),
    **for_each("body_set_budget.seconds body_set_budget.iterations most_triangles", "0"),
    **for_each("scene_set_budget.seconds scene_set_budget.iterations", "0"),
    **for_each("builder_add_inclusion.density ties_create_stitches.reach", "0"),
    **for_each("ties_create_adhesion.stiffness ties_create_adhesion_to_world.stiffness", "0"),
    **for_each("most_torque most_angular_stiffness blade_create.part", "0"),
    **for_each("ties_release_near.part body_release_anchors_near.part", "0"),
    **for_each("within max_slide max_turn", "math.inf"),
    "role": "MeshRole.SOLID",
}

# A scene keeps these alive, so that they go on acting though the program has dropped them.
KEPT_BY_SCENE = {"ties", "grasp", "blade", "cutter", "haptics"}

# The package does not derive these calls, which take callbacks, bytes or strides.
BY_HAND = {
    *("error_message", "status_name", "set_allocator", "get_allocator"),
    *("mesh_write_with_data", "mesh_create_from_voxels"),
    *("builder_set_progress", "builder_get_progress", "builder_set_parallel", "builder_get_parallel"),
    *("model_build", "model_save_to_memory", "model_load_from_memory"),
    *("body_set_user_data", "body_get_user_data", "tool_set_user_data", "tool_get_user_data"),
    *("body_get_relaxation", "display_get_vertices", "scene_add_dents", "tool_create_implicit"),
    *("hss_create", "hss_multiply", "hss_solve", "hss_add_block_diagonal"),
    *("krylov_set_preconditioner", "krylov_get_preconditioner", "krylov_solve"),
}

# Constructors take these properties as keywords too, though they are not derived. Each has its annotation.
SETTINGS_BY_HAND = {
    "builder": {"progress": "Callable[[float], object] | bool", "parallel": "ThreadPoolExecutor"},
    "body": {"relaxation": "Sequence[ArrayLike]", "user_data": "object"},
    "tool": {"user_data": "object"},
    "krylov": {"preconditioner": "Callable[[Reals], ArrayLike]"},
}

# The classes of these handles are completed by a subclass.
COMPLETED = {"mesh", "builder", "model", "body", "display", "scene", "registration", "tool", "hss", "krylov"}
