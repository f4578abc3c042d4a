package morula.menu;

import ij.IJ;
import ij.gui.GenericDialog;
import ij.gui.NonBlockingGenericDialog;
import morula.Errors;
import morula.Manual;
import morula.python.Message;
import morula.python.Python;

/** One request to a Python of its own, with progress and Cancel. Its other half is morula/fiji/menu.py. */
public final class Job {
    private static final String MODULE = "morula.fiji.menu";
    private static final String WARNING = "Warning. "; // As in morula/progress.py.
    private static final String PICTURE = "Picture. "; // As in morula/fiji/preview.py.
    private static final int PRINTED_STEPS = 10;
    private static final int SHOWN_LINES = 12;

    private Job() {}

    /** Waits for the reply, and logs its lines. A missing extra is offered first. Cancel ends the command. */
    public static Message run(String title, Message request) {
        try {
            return ask(title, request);
        } catch (Python.LacksExtra lack) {
            SetUp.offerExtra(lack);
            return run(title, request);
        }
    }

    private static Message ask(String title, Message request) {
        try (Python python = new Python(MODULE);
                ProgressWindow window = IJ.getInstance() == null ? null : new ProgressWindow(title, python::close)) {
            try {
                Message reply = python.call(request, progress -> follow(progress, window));
                Answers.drop();
                if (!reply.has("picture")) { // A preview shows its own lines, and the Log would cover the dialog.
                    reply.list("lines").forEach(line -> Form.log((String) line));
                }
                return reply;
            } catch (Python.Died death) {
                if (!python.isClosed()) {
                    throw death;
                }
                Form.log(title + " was cancelled. What was finished is saved; start it again to go on.");
                throw Errors.stop();
            }
        }
    }

    /** Runs a form's request. Then a person is offered the report and the next command, where there are such. */
    static void runAndOffer(Form form) {
        Message reply = run(form.title, form.request());
        if (!form.isDialog()) {
            return;
        }
        GenericDialog dialog = new NonBlockingGenericDialog(form.title + ": finished");
        reply.list("lines").stream().limit(SHOWN_LINES).forEach(line -> dialog.addMessage(Errors.wrap((String) line)));
        if (reply.list("lines").size() > SHOWN_LINES) {
            dialog.addMessage("The rest is in the Log window.");
        }
        boolean report = reply.has("report");
        String next = form.next.isEmpty() ? null : form.next;
        if (report && next != null) {
            dialog.enableYesNoCancel("Open report", next);
        } else if (report || next != null) {
            dialog.setOKLabel(report ? "Open report" : next);
        } else {
            dialog.hideCancelButton();
        }
        dialog.setCancelLabel("Close");
        Manual.addButton(dialog, form.command);
        dialog.showDialog();
        if (dialog.wasOKed() && report) {
            OpenReport.browse(reply.text("report"));
        } else if (!dialog.wasCanceled() && Correct.TITLE.equals(next)) {
            Correct.open(form.text(Form.RESULTS));
        } else if (!dialog.wasCanceled() && next != null) {
            IJ.doCommand(next + "...");
        }
    }

    private static void follow(Message progress, ProgressWindow window) {
        String task = progress.text("task");
        if (task.startsWith(WARNING)) {
            Form.log(task.substring(WARNING.length()));
            if (window != null) {
                window.warn(task.substring(WARNING.length()));
            }
        } else if (task.startsWith(PICTURE)) {
            if (window != null) {
                String[] parts = task.substring(PICTURE.length()).split("\n");
                window.showPicture(Preview.picture(parts[0], parts[1]));
            }
        } else if (window != null) {
            window.show(progress);
        } else {
            print(progress);
        }
    }

    private static void print(Message progress) {
        int done = progress.integer("done");
        int total = progress.integer("total");
        if (done > 0 && PRINTED_STEPS * done / total != PRINTED_STEPS * (done - 1) / total) {
            Form.log(progress.text("task") + ": " + done + " of " + total);
        }
    }
}
