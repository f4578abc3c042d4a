package morula.menu;

import ij.IJ;
import morula.Errors;
import morula.python.Message;
import morula.python.Python;

/** One request to a Python of its own, with progress and Cancel. Its other half is morula/fiji/menu.py. */
public final class Job {
    private static final String MODULE = "morula.fiji.menu";
    private static final int PRINTED_STEPS = 10;

    private Job() {}

    /** Waits for the reply, and logs its lines. Cancel ends the command. */
    public static Message run(String title, Message request) {
        try (Python python = new Python(MODULE);
                ProgressWindow window = IJ.getInstance() == null ? null : new ProgressWindow(title, python::close)) {
            try {
                Message reply = python.call(request, window == null ? Job::print : window::show);
                reply.list("lines").forEach(line -> Form.log((String) line));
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

    private static void print(Message progress) {
        int done = progress.integer("done");
        int total = progress.integer("total");
        if (done > 0 && PRINTED_STEPS * done / total != PRINTED_STEPS * (done - 1) / total) {
            Form.log(progress.text("task") + ": " + done + " of " + total);
        }
    }
}
