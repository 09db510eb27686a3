"""Mixed-SCORE, TDCMM and DIMPLE as published."""
