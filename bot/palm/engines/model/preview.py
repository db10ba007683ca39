"""The prompts that a function would get, for `palm analyze`. No model is needed."""

from palm.analysis import Scanner
from palm.domain.function import Function, Subject
from palm.domain.project import Project
from palm.engines.model.focus import Focus
from palm.engines.model.manifest import render_prompt
from palm.engines.model.planning import first_asks
from palm.engines.model.prompting import Prompter
from palm.llm.templates import Templates
from palm.workbench import Workbench


def prompts_for(
    bench: Workbench, project: Project, subject: Subject, scanner: Scanner, function: Function
) -> list[tuple[str, str]]:
    """Each prompt's title and text."""
    settings = bench.settings
    templates = Templates(settings.model_prompts)
    focus = Focus.analysed(project, subject, scanner, function)
    return [
        (f"{mode} {ask.label}", render_prompt(ask.versions[0]))
        for mode in settings.model_modes
        for ask in first_asks(focus, Prompter(templates, focus, mode), mode, settings.model_max_chains)
    ]
