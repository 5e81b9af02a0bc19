"""The aerobic dose: the network of Xiao et al. 2025, pulled toward the pooled trial dose."""
