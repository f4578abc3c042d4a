package morula.menu;

import ij.Macro;

/** Plugins > Morula > Run Pipeline on Many Movies, which the script of that name starts. */
public final class RunMany extends Command {
    private static final String TITLE = "Run Pipeline on Many Movies";

    private final String options;

    private RunMany(String options) {
        this.options = options;
    }

    /** The script's argument is MOVIES|RESULTS, perhaps with |OPTIONS; or the options alone; or empty. */
    public static String start(String argument) {
        String[] parts = (argument + "||").split("\\|", -1);
        String options = !argument.contains("|") ? argument
                : "movies=[" + parts[0] + "] output=[" + parts[1] + "] " + parts[2];
        try {
            new RunMany(argument.isEmpty() ? Macro.getOptions() : options).run(TITLE);
        } catch (RuntimeException error) {
            if (!Macro.MACRO_CANCELED.equals(error.getMessage())) { // A macro's call() would show it as a fault.
                throw error;
            }
        }
        return "";
    }

    @Override
    protected void perform() {
        Form form = Form.described(TITLE, options);
        form.fill();
        Job.runAndOffer(form);
    }
}
