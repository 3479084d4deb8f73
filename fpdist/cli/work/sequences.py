"""The work of `fpdist sequences`: read, mine, publish, export and summarise."""

from fpdist.cli.options.shared import flag
from fpdist.cli.running.job import Job
from fpdist.cli.terminal import say
from fpdist.inputs.sequences.pipeline import read_sequences
from fpdist.inputs.sequences.recipe import SequenceRecipe
from fpdist.model.sequences import CountedSequences
from fpdist.present.sequences.summary import summary
from fpdist.sequence_api import warm
from fpdist.settings.sequences import SequenceSettings
from fpdist.store.kinds import RULES


def run(
    job: Job, recipe: SequenceRecipe, settings: SequenceSettings, rules: bool, min_sequences: int
) -> None:
    on_stage = job.compile_meanwhile(warm)
    job.check_destinations(without=[] if rules else [RULES])
    item_info = job.read_item_table()
    job.log.stage("open the input")
    read = read_sequences(recipe, job.spark)
    sequences = CountedSequences.of(
        read, settings, item_info=item_info, min_sequences=min_sequences, on_stage=on_stage
    )
    findings = sequences.mine_once(rules, on_stage)
    lines = list(summary(findings, flag))  # first, so that no failure follows the publishing
    job.deliver(findings, [read])
    say(lines, job.written)
