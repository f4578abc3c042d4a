"""One description of each command, from which the command line, Fiji's dialogs and the macro options are made.

`description.py` says what a command and an option are, and `dialog.py` a dialog and its fields. The other files
describe them. Nothing here imports the code that does the work, so that `morula --help` is quick.
"""

from morula.commands import analyse, cartilage, correct, evaluate, export, fiji, match, run, stage, train, zygote

COMMANDS = (
    *(run.DEMO, run.RUN, run.SEGMENT, run.TRACK, correct.CORRECT, run.MEASURE, match.MATCH),
    *(analyse.ANALYSE, analyse.REPORT, evaluate.EVALUATE, evaluate.COMPARE, export.EXPORT, train.TRAIN, run.DOCTOR),
    *fiji.COMMANDS,
    *stage.COMMANDS,
    *cartilage.COMMANDS,
    *zygote.COMMANDS,
)
"""The commands, in the order of `morula --help`."""

GROUPS = {
    "fiji": "Add Morula to Fiji's menu, or run Fiji's macros on many movies.",
    "stage": "Developmental stages and outcomes from bright-field movies.",
    "cartilage": "Segment thin structures in micro-CT, and measure their wall thickness.",
    "zygote": "Measure day-one human embryos in time-lapse movies. For research only.",
}
"""The help for each first word that several commands share."""

DIALOGS = (
    *(run.RUN_DIALOG, correct.CORRECT_DIALOG, analyse.REPORT_DIALOG, match.DIALOG, analyse.ANALYSE_DIALOG),
    *(export.DIALOG, correct.IMPORT_DIALOG, train.DIALOG, evaluate.COMPARE_DIALOG, fiji.KLB_DIALOG),
    *(correct.MASKS_DIALOG, run.DEMO_DIALOG, fiji.SET_UP_DIALOG, fiji.REMOVE_DIALOG, run.MANY_DIALOG),
    *stage.DIALOGS,
    *zygote.DIALOGS,
    *cartilage.DIALOGS,
)
"""The dialogs, in the order of Plugins > Morula."""

SUBMENUS = {"stage": "Stages", "zygote": "Zygotes", "cartilage": "Scans of Cartilage"}
"""The submenu for each workflow that has one."""
