package morula.setup;

import java.util.concurrent.CancellationException;

/** A watch follows a set-up, and can cancel it. Several threads call it. */
public interface Watch {
    /** Shows progress. A total of 1 stands for a task whose length is not known. */
    void show(String task, int done, int total);

    boolean isCancelled();

    default void check() {
        if (isCancelled()) {
            throw new CancellationException();
        }
    }
}
