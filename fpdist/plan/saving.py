"""Findings as the tables of a result folder. A digest of None means that no rules are saved."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import partial

import pyarrow as pa

from fpdist.batch.rules import Rules
from fpdist.batch.tables import Form
from fpdist.engine.dataset import DRIVER, Blocks, Letter
from fpdist.engine.files import LocalFiles
from fpdist.model.manifest import ITEMS, ITEMSETS, RULES, SEGMENTS, Manifest
from fpdist.plan.digest import Digest
from fpdist.plan.findings import Findings
from fpdist.store.parts import parquet_files, write_files


def write_on_this_machine(findings: Findings, rules: bool, folder: str) -> Digest | None:
    """Have each task put its itemsets and rules on the disk, as it makes them."""
    writers = [findings.itemset_batches(for_files=True).map(partial(_write, folder, ITEMSETS))]
    if rules:
        write = partial(_write_rules, folder, findings.form(for_files=True))
        writers.insert(0, findings.rule_blocks().map(write))  # the longer tasks start first
    digests = writers[0].collect(*writers[1:])
    return Digest.total(findings.form(), digests) if rules else None


def large_tables(findings: Findings, digest: Digest | None) -> dict[str, Blocks]:
    """For an engine to write: the contents of their Parquet files, for those that have rows."""
    tables = {}
    if findings.manifest.itemsets:
        tables[ITEMSETS] = findings.itemset_batches(for_files=True)
    if digest and digest.found:
        tables[RULES] = findings.rule_batches(for_files=True)
    return {
        name: blocks.map(lambda _, some: parquet_files(some)) for name, blocks in tables.items()
    }


def small_tables(findings: Findings, digest: Digest | None) -> dict[str, pa.Table]:
    """All the others."""
    form = findings.form()
    small = {ITEMS: form.items()}
    if findings.settings.segment_cols:
        small[SEGMENTS] = form.segments()
    if not findings.manifest.itemsets:
        small[ITEMSETS] = pa.table(form.no_itemsets())
    if digest and not digest.found:
        small[RULES] = pa.table(form.no_rules())
    return small


def manifest_of(findings: Findings, digest: Digest | None) -> Manifest:
    found = digest.found if digest else None
    return replace(findings.manifest, rules=found, parameters=asdict(findings.settings))


def _write(
    folder: str, table: str, partition: int, batches: Iterable[pa.RecordBatch]
) -> list[None]:
    """A retried task writes over its own files."""
    write_files(LocalFiles(), f"{folder}/{table}", parquet_files(batches), partition)
    return []


def _write_rules(folder: str, form: Form, partition: int, blocks: Iterator[Rules]) -> list[Letter]:
    plain = replace(form, for_files=False)
    digests: list[Digest] = []

    def batches() -> Iterator[pa.RecordBatch]:
        for rules in filter(None, blocks):
            digests.append(Digest.of(plain, rules))
            yield from form.rule_batches(rules)

    _write(folder, RULES, partition, batches())
    return [Letter(DRIVER, Digest.total(plain, digests))]
