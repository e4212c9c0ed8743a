"""From crowd workers' votes to training data (Cohan et al., section 3.3)."""

from sentwise.evaluation.crowd.aggregation import aggregate

__all__ = ["aggregate"]
