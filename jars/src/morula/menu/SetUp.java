package morula.menu;

import ij.IJ;
import ij.Macro;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import morula.Errors;
import morula.MorulaException;
import morula.python.Installation;
import morula.python.Message;
import morula.python.Python;
import morula.setup.OwnPython;
import morula.setup.Watch;

/** Plugins > Morula > Set Up or Update Python, and the offers that other commands make of it. */
public final class SetUp extends Command {
    static final String TITLE = "Set Up or Update Python";

    @Override
    protected boolean needsPython() {
        return false;
    }

    @Override
    protected void perform() {
        if (!Installation.isOwn()) {
            throw new MorulaException("This Fiji calls a Python that you have installed yourself, which Morula leaves "
                    + "alone. Update it in a terminal; or unpack Morula's zip into Fiji, and Morula sets up its own.");
        }
        OwnPython python = new OwnPython();
        List<String> extras = installed(python);
        if (Macro.getOptions() == null && IJ.getInstance() != null) {
            offer(python, reason(python), extras);
            Errors.show("Morula is ready. To try it, choose Plugins > Morula > Run the Demo.");
            return;
        }
        Form form = form();
        // The core is always installed, but a macro must give some option.
        form.add(new Field(Field.Kind.FLAG, "core", "the core"));
        Map<String, Field> flags = new LinkedHashMap<>();
        python.extras().forEach(extra -> flags.put(extra, form.add(new Field(Field.Kind.FLAG, extra, extra))));
        form.fill();
        run(python, flags.keySet().stream().filter(extra -> extras.contains(extra) || flags.get(extra).flag())
                .collect(Collectors.toList()));
    }

    /** Returns once there is a Python that suits this plugin. Cancel ends the command. */
    static void offerIfDue() {
        OwnPython python = Installation.isOwn() ? new OwnPython() : null;
        if (python == null || python.isReady()) {
            return;
        }
        if (IJ.getInstance() == null) {
            throw new MorulaException("Morula's Python is not set up for this version. Begin the macro with: run(\""
                    + TITLE + "...\", \"core\");");
        }
        offer(python, reason(python), installed(python));
    }

    /** Returns once the extra is installed. */
    static void offerExtra(Python.LacksExtra lack) {
        if (!Installation.isOwn()) {
            throw lack; // Its message has the line for the terminal.
        }
        OwnPython python = new OwnPython();
        String needs = "This needs Morula's extra for " + purpose(lack.extra);
        if (!python.extras().contains(lack.extra)) {
            throw new MorulaException(needs + ", which cannot be set up on this kind of computer.");
        }
        if (python.isComplete(Collections.singleton(lack.extra))) {
            throw new MorulaException(needs + ", which is damaged. " + Installation.remedy());
        }
        if (IJ.getInstance() == null) {
            throw new MorulaException(needs + ". Add it with: run(\"" + TITLE + "...\", \"" + lack.extra + "\");");
        }
        List<String> extras = installed(python);
        extras.add(lack.extra);
        offer(python, needs + ", which is not installed yet.", extras);
    }

    static String purpose(String extra) {
        return extra.equals("train") ? "training models" : "computing on the graphics card";
    }

    private static List<String> installed(OwnPython python) {
        return python.extras().stream().filter(python::has).collect(Collectors.toCollection(ArrayList::new));
    }

    private static String reason(OwnPython python) {
        if (python.isReady()) {
            return "Morula's Python is up to date with this plugin. For a newer Morula, unpack its zip into Fiji.";
        }
        return python.isOutOfDate() ? "Morula has been updated, and its Python must follow."
                : "Morula needs a Python of its own, which is set up once. You can add the extras later.";
    }

    private static void offer(OwnPython python, String reason, List<String> wanted) {
        List<String> extras = SetUpDialog.ask(python, reason, wanted);
        if (extras == null) {
            throw Errors.stop();
        }
        run(python, extras);
    }

    private static void run(OwnPython python, List<String> extras) {
        AtomicBoolean cancelled = new AtomicBoolean();
        try (ProgressWindow window =
                IJ.getInstance() == null ? null : new ProgressWindow(TITLE, () -> cancelled.set(true))) {
            python.setUp(extras, new Watch() {
                private String last = "";

                @Override
                public void show(String task, int done, int total) {
                    if (window != null) {
                        window.show(new Message().with("task", task).with("done", done).with("total", total));
                    } else if (!task.equals(last)) {
                        Form.log(total > 1 ? task + ": " + total : task);
                    }
                    last = task;
                }

                @Override
                public boolean isCancelled() {
                    return cancelled.get();
                }
            });
        } catch (CancellationException stopped) {
            throw unfinished("The set-up was cancelled.");
        } catch (MorulaException error) {
            throw unfinished(error.getMessage());
        }
    }

    private static MorulaException unfinished(String cause) {
        return new MorulaException(cause + "\nNothing is half installed. To try again, choose the same command: what "
                + "has been downloaded is not fetched twice.");
    }
}
