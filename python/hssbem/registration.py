"""A registration's doubts, as warnings."""

from __future__ import annotations

from . import _api, errors
from .body import Body


class Registration(_api.RegistrationCalls):
    """Bends a body to fit a cloud, landmarks or both: Registration(model). See hssbem_registration_create(3)."""

    __slots__ = ()

    def fit(self, body: Body) -> None:
        """Replaces the conditions and the pose of a body of the model, and solves it.

        Later fits go on from the last answer. A reason to doubt the fit gives a ResultWarning.
        """
        super().fit(body)
        errors.warn(self.warnings)
