"""Keeps the module paths and public names of earlier releases importable. Hermit itself uses none of them."""

import sys
from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from operator import attrgetter
from types import ModuleType

# Old, then new. A row is for a module, `module:name`, `module:Class.attribute` or `module:name(parameter)`.
_TABLE = """
hermit.accounts.accounts:find_or_create_account hermit.signin.new_accounts:find_or_create_account
hermit.accounts.api_keys hermit.api_keys
hermit.accounts.deletion hermit.admin.account_deletion
hermit.accounts.labels hermit.accounts.credentials
hermit.accounts.labels:MAX_LABEL_LENGTH hermit.accounts.credentials:MAX_NAME_LENGTH
hermit.accounts.labels:clean_label hermit.accounts.credentials:clean_credential_name
hermit.accounts.operator hermit.admin.operator
hermit.accounts.purging hermit.maintenance.purging
hermit.burns.burner hermit.burns.claims
hermit.burns.checks hermit.burns.claims
hermit.burns.claiming hermit.burns.claims
hermit.credit.amounts hermit.amounts
hermit.delivery.digest:newest_of_each_kind(shelf) cached
hermit.delivery.digest:whole(shelf) cached
hermit.http hermit_functions.common
hermit.http.api hermit_functions.common.api
hermit.http.api:PREFIX hermit.gateway:API_PREFIX
hermit.http.events hermit.gateway
hermit.http.parameters hermit_functions.common.parameters
hermit.http.parameters:Slug hermit_functions.common.parameters:ProjectInPath
hermit.http.probe hermit_functions.common.probe
hermit.http.resolver hermit_functions.common.resolver
hermit.http.validation hermit_functions.common.validation
hermit.importing hermit.transfer
hermit.importing.account_exports hermit.transfer.account_exports
hermit.importing.batches hermit.transfer.batches
hermit.importing.batches:sweep_batch hermit.transfer.batch_sweeps:sweep_batch
hermit.importing.exports hermit.transfer.exports
hermit.importing.imports hermit.transfer.imports
hermit.importing.imports:IMPORT_MODEL hermit.memories.memory:IMPORT_MODEL
hermit.importing.restoring hermit.transfer.restoring
hermit.loopback:is_loopback(uri) url
hermit.maintenance hermit.maintenance.running
hermit.memories.cache:open_shelf hermit.memories.cache:open_cached
hermit.memories.cache:open_shelves hermit.memories.cache:open_all_cached
hermit.memories.context hermit.delivery.context
hermit.memories.digest hermit.delivery.digest
hermit.memories.drafts hermit.memories.changes
hermit.memories.drafts:Draft hermit.memories.changes:Changes
hermit.memories.drafts:NEVER hermit.times:NEVER
hermit.memories.drafts:clean_label hermit.memories.changes:clean_detail
hermit.memories.drafts:draft hermit.memories.changes:parse_changes
hermit.memories.drafts:parse_expiry hermit.times:parse_expiry
hermit.memories.drafts:parse_time hermit.times:parse_time
hermit.memories.editing:model_of hermit.memories.steps:model_of
hermit.memories.editing:own_words hermit.memories.steps:own_words
hermit.memories.editing:renewing hermit.memories.steps:renewing
hermit.memories.lines hermit.memories.formatting
hermit.memories.lookup:memory_in(shelf) cached
hermit.memories.lookup:memory_on hermit.memories.lookup:memory_in
hermit.memories.recall:MAX_LIMIT hermit.memories.cursors:MAX_LIMIT
hermit.memories.recall:search(shelves) all_cached
hermit.memories.receipts hermit.memories.idempotency
hermit.memories.saving hermit.memories.remembering
hermit.memories.shelf hermit.memories.cached_project
hermit.memories.shelf:Shelf hermit.memories.cached_project:CachedProject
hermit.memories.tokens hermit.delivery.token_count
hermit.memories.writer:Writer(shelf) cached
hermit.memories.writer:Writer.shelf cached
hermit.memories.writing hermit.memories.writer
hermit.oauth.apps hermit.api_keys
hermit.oauth.pkce hermit.signin.pkce
hermit.oauth.redirects:is_loopback hermit.loopback:is_loopback
hermit.pages hermit_functions.common.pages
hermit.pages.assets hermit_functions.common.pages.assets
hermit.pages.icons hermit_functions.common.pages.icons
hermit.pages.rendering hermit_functions.common.pages.rendering
hermit.projects.access:MAX_PROJECTS hermit.projects.destination:MAX_PROJECTS
hermit.projects.access:Place hermit.projects.access:ResolvedName
hermit.projects.access:check_new_name hermit.projects.destination:check_new_name
hermit.projects.access:check_room hermit.projects.destination:check_room
hermit.projects.access:place_in hermit.projects.access:resolve_in
hermit.projects.access:project_to_write hermit.projects.destination:project_to_write
hermit.projects.access:writing_to hermit.projects.destination:writing_to
hermit.queues hermit_functions.common.queues
hermit.redaction.labelled hermit.redaction.assignments
hermit.redaction.labels hermit.redaction.credential_words
hermit.rules.drafts hermit.rules.findings
hermit.rules.keys hermit.rules.field_names
hermit.signin.github:Trip hermit.signin.github:LoginState
hermit.signin.linking hermit.signin.identities
hermit.signin.links hermit.signin.operator_links
hermit.storage.reads:Reads.turn_to prefetch_for
hermit.teams.joining hermit.teams.invites
hermit.teams.managing:drop_from_account hermit.teams.rows:drop_from_account
hermit.teams.managing:revise hermit.teams.rows:update_team
hermit.teams.membership hermit.accounts.membership
hermit.teams.purging hermit.maintenance.purging
hermit_cli.admin hermit_cli.operator.admin
hermit_cli.api hermit_cli.helpers.api
hermit_cli.api:Answer hermit_client.exchange:Answer
hermit_cli.check hermit_cli.commands.check
hermit_cli.checkup hermit_cli.operator.doctor_checks
hermit_cli.commands hermit_cli.helpers.options
hermit_cli.commands:KINDS hermit.memories.memory:KINDS
hermit_cli.completion hermit_cli.commands.completion
hermit_cli.connect hermit_cli.commands.connect
hermit_cli.credentials hermit.login
hermit_cli.credentials:save_login hermit_cli.commands.login:save_login
hermit_cli.credentials:is_loopback hermit.loopback:is_loopback
hermit_cli.doctor hermit_cli.operator.doctor
hermit_cli.export_files hermit_cli.helpers.export_files
hermit_cli.exporting hermit_cli.commands.exporting
hermit_cli.files hermit_cli.helpers.files
hermit_cli.files:settings_folder hermit.login:settings_folder
hermit_cli.hook hermit_cli.commands.hook
hermit_cli.hook:MAX_BYTES hermit_cli.hooks.wording:MAX_BYTES
hermit_cli.hook:Result hermit_cli.hooks.deadline:Result
hermit_cli.hosting hermit_cli.operator.hosting
hermit_cli.importing hermit_cli.commands.importing
hermit_cli.invoke hermit_cli.operator.invoke
hermit_cli.login hermit_cli.commands.login
hermit_cli.memories hermit_cli.commands.memories
hermit_cli.repository hermit_cli.helpers.repository
hermit_cli.restoring hermit_cli.commands.restoring
hermit_cli.rules_files hermit_cli.helpers.rules_files
hermit_cli.serve hermit_cli.operator.serve
hermit_cli.stale_paths hermit_cli.helpers.stale_paths
hermit_cli.terminal hermit_cli.helpers.terminal
hermit_functions.rest.keys hermit_functions.rest.api_keys
hermit_functions.rest.projects:get_context hermit_functions.rest.context:get_context
hermit_functions.rest.projects:get_export hermit_functions.rest.transfer:get_export
hermit_functions.rest.shapes:ProjectContext hermit_functions.rest.context:ProjectContext
hermit_functions.rest.shapes:ProjectExport hermit_functions.rest.transfer:ProjectExport
hermit_functions.rest.teams:Slug hermit_functions.rest.teams:TeamSlug
hermit_functions.web.keys hermit_functions.web.api_keys
hermit_functions.web.projects:context hermit_functions.web.delivery:context
hermit_functions.web.projects:review hermit_functions.web.review:review
hermit_functions.web.views hermit_functions.web.responses
hermit_functions.web.visits hermit_functions.web.request
hermit_functions.web.wording hermit_functions.web.messages
hermit_local.exposure hermit_local.aws_endpoint
hermit_local.orders hermit_local.admin
hermit_local.reading hermit_local.sqlite_reads
hermit_local.server hermit_local.http_listener
hermit_local.serving hermit_local.serve
"""
MOVED = dict(row.split() for row in _TABLE.strip().splitlines())
_OLD_MODULES = {old.partition(":")[0] for old in MOVED}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in _OLD_MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _Remaining(name, spec.origin)
            return spec
        return ModuleSpec(name, _Gone(name, ""), is_package=True)


class _Remaining(SourceFileLoader):
    """Loads a module that is still there, but has lost or renamed something."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _forward(module)


class _Gone(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        _forward(module)


def _forward(module: ModuleType) -> None:
    old = module.__name__
    rows = {row.partition(":")[2]: new for row, new in MOVED.items() if row.startswith(f"{old}:")}

    def find(name: str) -> object:
        if name in rows:
            home, _, new_name = rows[name].partition(":")
            return getattr(import_module(home), new_name)
        if name == "__all__":
            homes = [module, import_module(MOVED.get(old, old))]
            names = {*rows, *(each for home in homes for each in vars(home))}
            return [each for each in names if each.isidentifier() and not each.startswith("_")]
        if old in MOVED and not name.startswith("_") and f"{old}.{name}" not in MOVED:
            return getattr(import_module(MOVED[old]), name)
        raise AttributeError(f"module {old!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = find
    for row, new in rows.items():
        owner, dot, attribute = row.partition(".")
        name, bracket, parameter = row.rstrip(")").partition("(")
        if dot:
            setattr(getattr(module, owner), attribute, property(attrgetter(new)))
        elif bracket:
            found = getattr(module, name)
            holder, name = (found, "__init__") if isinstance(found, type) else (module, name)
            setattr(holder, name, _also_taking(getattr(holder, name), parameter, new))


def _also_taking(function: Callable[..., object], old: str, new: str) -> Callable[..., object]:
    @wraps(function)
    def either(*arguments: object, **named: object) -> object:
        if old in named:
            named[new] = named.pop(old)
        return function(*arguments, **named)

    return either
