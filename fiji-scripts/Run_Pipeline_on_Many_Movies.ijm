// Runs the pipeline on each movie inside a folder. Run it again to resume.
// Without a screen, give the argument MOVIES|RESULTS, or MOVIES|RESULTS|OPTIONS with options of Run Pipeline.

call("morula.menu.RunMany.start", getArgument());
