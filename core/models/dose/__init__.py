"""Proposes an aerobic dose, by the network of Xiao et al. 2025 pulled toward the pooled dose."""
