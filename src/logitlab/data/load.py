"""From a dataset's config to a Table, with every row accounted for."""

from logitlab.config.dataset import Dataset
from logitlab.data import readers
from logitlab.data.contract import Contract, FileForm, rule_of
from logitlab.data.features import choose_features, with_named
from logitlab.data.interpret import Interpreter
from logitlab.data.interpret.coded import labels_of_levels, with_labels
from logitlab.data.label_file import add_labels, reading_keys
from logitlab.data.new_rows import features_under
from logitlab.data.raw import Raw
from logitlab.data.roles import with_roles
from logitlab.data.table import Table
from logitlab.data.target import encode_target, is_turned, read_target
from logitlab.data.usable import Usable, offsets_in, usable_rows
from logitlab.data.weights import weight_findings, weight_type_of
from logitlab.errors import InputError

_MOST_UNREAD = 10_000  # names that are kept, to suggest one for a misspelt name


def load_table(
    spec: Dataset,
    source: str,
    test_source: str | None = None,
    named: list[str] | None = None,
    target_source: str | None = None,
    test_target_source: str | None = None,
) -> Table:
    """Read and type `source`, a local path or builtin:NAME, followed by any `test_source`.

    If there are formulas, `named` are the columns that they name.
    """
    of_rows = spec.model_copy(update={"target": None}) if target_source else spec
    (raw, sha256), of_labels, hashes = _read(source, of_rows, spec.sha256), reading_keys(spec), {}
    if target_source:
        labels, hashes["target_sha256"] = _read(target_source, of_labels, spec.target_sha256)
        spec = spec.model_copy(update={"target": add_labels(raw, labels, spec.target)})
    spec, usual = with_labels(raw, with_roles(raw, spec)), None
    if named is not None:  # each model's own columns will decide which rows are complete
        spec = spec.model_copy(update={"missing": "impute"})
    cells = Interpreter(raw, spec)
    target, features = read_target(cells), choose_features(cells, may_be_none=named is not None)
    if named is not None:
        usual, features = list(features.columns), with_named(features, cells, named)
    read = {target.name, *features.columns, *(features.block.names if features.block else ())}
    unread = [name for name in raw.names[:_MOST_UNREAD] if name not in read]
    offsets = offsets_in(cells)
    kept = _some(raw, usable_rows(cells, features, target, offsets))
    labelled = labels_of_levels(raw, [target, *features.columns.values()])
    form = FileForm(
        tuple(spec.missing_values), target.name, raw.unnamed.start, value_labels=labelled
    )
    rows_read, findings, test_rows, test_sha256 = raw.n_rows, raw.findings, 0, None
    if test_source:
        contract, of_target = Contract.of(features, form=form), rule_of(target)
        levelled = [*spec.categorical, target.name] if target.kind == "level" else spec.categorical
        as_text = spec.model_copy(update={"categorical": levelled})
        other, test_sha256 = _read(test_source, as_text, spec.test_sha256, contract)
        if test_target_source:
            labels, hashes["test_target_sha256"] = _read(
                test_target_source, of_labels, spec.test_target_sha256
            )
            add_labels(other, labels, of_labels.target, target.name)
        cells = Interpreter(other, spec)
        features = features_under(cells, contract, target.levels, offsets)
        test = _some(other, usable_rows(cells, features, read_target(cells, of_target), offsets))
        kept, test_rows = kept.followed_by(test), len(test.rows)
        rows_read, findings = rows_read + other.n_rows, findings + other.findings
    task, classes, y = encode_target(kept.target, spec, raw.file_of(kept.target.name).name)
    findings = findings + weight_findings(kept.weights, spec.weight_type, y)
    return Table(
        name=raw.name,
        features=kept.features,
        y=y,
        rows=kept.rows,
        weights=kept.weights,
        weight_type=weight_type_of(kept.weights, spec.weight_type),
        offset=kept.offset,
        offsets=offsets,
        cluster=kept.cluster,
        cluster_column=spec.cluster_column,
        split_key=kept.split_key,
        given_test_rows=test_rows,
        task=task,
        target=target.name,
        classes=classes,
        are_classes_ordered=bool(spec.classes) or target.has_own_order,
        are_classes_turned=is_turned(kept.target, spec, classes),
        reference_levels=spec.reference_levels,
        form=form,
        rows_read=rows_read,
        sha256=sha256,
        test_sha256=test_sha256,
        findings=list({finding.message: finding for finding in findings}.values()),
        usual=usual,
        unread=unread,
        label_hashes=hashes,
    )


def _some(raw: Raw, usable: Usable) -> Usable:
    if not len(usable.rows):
        raise InputError(f"{raw.findings[-1].message} No row is left.")
    return usable


def _read(
    location: str, spec: Dataset, expected: str | None, contract: Contract | None = None
) -> tuple[Raw, str]:
    raw, source = readers.read(location, spec, contract)
    sha256 = source.sha256
    if expected and expected.lower() != sha256:
        raise InputError(
            f"{raw.name}: its sha256 is {sha256}, but the config expects {expected}. "
            "Get the original file, or update the hash if the change is meant."
        )
    return raw, sha256
