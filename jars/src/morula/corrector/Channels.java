package morula.corrector;

import java.util.List;
import morula.python.Message;

/** Which channel is on show: the nuclei, a signal over them, or a signal alone. */
final class Channels {
    private static final double GAIN_STEP = 1.4;

    /** A place in the list of choices, which has the nuclei first and then two for each signal. */
    int chosen;
    /** How many times brighter than Python chose the signal is drawn. */
    double gain = 1;
    private final List<?> signals;

    Channels(List<?> signals) {
        this.signals = signals;
    }

    int choices() {
        return 1 + 2 * signals.size();
    }

    String title(int choice) {
        return choice == 0 ? "Nuclei" : signals.get((choice - 1) / 2) + (choice % 2 == 0 ? " alone" : " over nuclei");
    }

    boolean showsNuclei() {
        return chosen == 0 || chosen % 2 == 1;
    }

    void brighten(int steps) {
        gain *= Math.pow(GAIN_STEP, steps);
    }

    /** Adds the signal to a request for a picture. */
    Message ask(Message request) {
        return request.with("signal", chosen == 0 ? null : signals.get((chosen - 1) / 2));
    }
}
