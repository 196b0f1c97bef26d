"""One package per Lambda function, installed as `hermit_functions`."""
