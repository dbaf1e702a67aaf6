"""The engine's speed, disk and memory, beside Inspect AI and a bare client. Run: python -m benchmarks.engine"""
