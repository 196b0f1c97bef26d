"""The MCP server at /mcp."""

import gc
import importlib

from pydantic import BaseModel


def _import_sdk_quickly() -> None:
    """The SDK is most of this function's cold start.

    It defines hundreds of models, of which a request uses a handful, so each is built on first use.
    None of what it makes is garbage, so the collector is told not to look.
    """
    gc.disable()
    BaseModel.model_config["defer_build"] = True
    try:
        importlib.import_module("mcp")
    finally:
        del BaseModel.model_config["defer_build"]
        gc.freeze()
        gc.enable()


_import_sdk_quickly()
