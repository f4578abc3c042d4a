package morula.corrector;

import java.awt.EventQueue;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import morula.Errors;
import morula.MorulaException;
import morula.python.Message;
import morula.python.Python;

/** One open corrector: it forwards what the user does, and shows the state that comes back. Event thread only. */
final class Workbench {
    final Children children;
    final Frames frames;
    final Viewpoint view;
    final Keys keys;
    final CorrectorWindow window;
    /** Python's last word on the selection, the doubt and the waiting command (fiji/corrector/describing.py). */
    Message state;
    Spot selected;
    Tracks tracks;
    /** Null where nothing is outlined. */
    Legend legend;
    /** A line for the user, and whether it says that something was not done. */
    String message = "";
    boolean refused;
    private final Set<String> toldFaults = new HashSet<>();
    private int unanswered;
    private volatile int steps;

    Workbench(Children children, Frames frames, Message first) {
        this.children = children;
        this.frames = frames;
        remember(first);
        view = new Viewpoint(this);
        keys = new Keys(this, first);
        window = CorrectorWindow.open(this);
        view.showEmbryo(first.message("embryo"), true);
    }

    boolean isBusy() {
        return unanswered > 0;
    }

    /** The name of the tool in hand, or of the command that waits for clicks; else empty. */
    String waiting() {
        return state.has("waiting") ? state.text("waiting") : "";
    }

    void press(String command) {
        window.image.lendToImageJ(false);
        Message request = action("press").with("name", command);
        String doubt = state.has("doubt") ? state.message("doubt").text("name") : null;
        send(frames.isFlat() ? request.with("t", view.t()) : request.with("doubt", doubt));
    }

    /** With `travel`, the main view moves to the point if that selects it. */
    void click(Picture picture, double[] point, boolean travel) {
        Message click = action("click").with("t", picture.t).with("point", point).with("travel", travel);
        send(picture.projected ? click.with("projected", true).with("travel", true) : click);
    }

    void showEmbryo() {
        send(action("embryo").with("t", view.t()), reply -> view.showEmbryo(reply.message("embryo"), false));
    }

    /** Asks where the selection is in the frame that the user has moved to. Of quick steps, the last counts. */
    void follow(int t) {
        int step = ++steps;
        unanswered++;
        Message request = action("step").with("t", t);
        children.editing.queue(() -> step == steps ? children.editor.call(request) : null, reply -> {
            unanswered--;
            if (reply != null && step == steps) {
                show(reply);
                view.fetch();
            }
        }, this::unanswerable);
    }

    static Message action(String name) {
        return new Message().with("do", name);
    }

    void send(Message request) {
        send(request, reply -> {});
    }

    void send(Message request, Consumer<Message> then) {
        unanswered++;
        window.banner.repaint();
        // The one report of progress says that an edit is on disk: its outline need not wait for the tracker.
        Consumer<Message> onDisk = progress -> EventQueue.invokeLater(view::fetch);
        children.editing.queue(() -> children.editor.call(request, onDisk), reply -> {
            unanswered--;
            show(reply);
            then.accept(reply);
        }, this::unanswerable);
    }

    void say(String text, boolean isRefusal) {
        message = text;
        refused = isRefusal;
        window.banner.repaint();
    }

    /** A request that Python could not answer. */
    void failed(MorulaException fault) {
        if (!(fault instanceof Python.Died)) {
            say(fault.getMessage(), true);
        } else if (!children.haveEnded()) {
            window.close();
            children.offerToReopen(fault);
        }
    }

    /** A picture that Python could not read. Each cause gets one dialog, and leaves the other frames usable. */
    void unreadable(MorulaException fault) {
        failed(fault);
        if (!(fault instanceof Python.Died) && !children.haveEnded() && toldFaults.add(fault.getMessage())) {
            String text = frames.title(view.t()) + " cannot be shown. " + fault.getMessage();
            new Thread(() -> Errors.show(text + "\nYou can go on with the others. Your edits are saved.")).start();
        }
    }

    /** The labels of those nuclei of a frame that the doubt is about. */
    Set<Integer> doubted(int t) {
        Set<Integer> labels = new HashSet<>();
        if (state.has("doubt")) {
            state.message("doubt").messages("nuclei").stream().map(Spot::new).filter(spot -> spot.t == t)
                    .forEach(spot -> labels.add(spot.label));
        }
        return labels;
    }

    private void unanswerable(MorulaException fault) {
        unanswered--;
        failed(fault);
    }

    private void show(Message reply) {
        if (children.haveEnded()) {
            return;
        }
        remember(reply);
        if (reply.has("go")) {
            view.go(Spot.in(reply, "go"));
        }
        window.image.settle(refused);
        if (frames.isFlat()) {
            view.fetch();
        } else {
            if (view.projected && state.flag("drawing")) {
                view.toggleProjection();
            }
            window.right.sides.update(reply.flag("edited"));
            window.right.tree.follow();
        }
        window.repaintAll();
    }

    private void remember(Message reply) {
        state = reply;
        selected = Spot.in(reply, "selected");
        message = reply.text("message");
        refused = reply.flag("refused");
        if (reply.has("tree")) {
            tracks = new Tracks(reply.message("tree"), reply.payload());
            legend = tracks;
        } else if (reply.has("classes")) {
            legend = new Classes(reply.integers("classes"));
        }
    }
}
