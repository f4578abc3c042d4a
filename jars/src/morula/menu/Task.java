package morula.menu;

/** A menu command that Python does alone: it fills in the dialog, waits for the work, and offers the next step. */
public final class Task extends Command {
    @Override
    protected void perform() {
        Form form = form();
        form.fill();
        Job.runAndOffer(form);
    }
}
