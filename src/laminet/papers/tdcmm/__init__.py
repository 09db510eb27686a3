"""TDCMM: transfer learning for the degree-corrected mixed-membership model."""
