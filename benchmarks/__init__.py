"""The harness's own costs, each beside its peer or its limit. See docs/performance.md."""
