package morula.corrector;

import java.awt.EventQueue;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import morula.MorulaException;

/** Work that waits for Python, done in turn on a thread of its own. Its results arrive on the event thread. */
final class Worker {
    private final ExecutorService thread = Executors.newSingleThreadExecutor(work -> {
        Thread daemon = new Thread(work, "Morula: corrector");
        daemon.setDaemon(true);
        return daemon;
    });
    private final ConcurrentSkipListMap<Integer, Runnable> pending = new ConcurrentSkipListMap<>();

    /** Does the work after all that was asked for before. */
    <T> void queue(Supplier<T> work, Consumer<T> then, Consumer<MorulaException> failed) {
        execute(task(work, then, failed));
    }

    /** Does the work unless a newer request of the same rank replaces it first. Low ranks go first. */
    <T> void latest(int rank, Supplier<T> work, Consumer<T> then, Consumer<MorulaException> failed) {
        pending.put(rank, task(work, then, failed));
        execute(() -> {
            Map.Entry<Integer, Runnable> first = pending.pollFirstEntry();
            if (first != null) {
                first.getValue().run();
            }
        });
    }

    /** Finishes what is under way and waiting, and takes no more. */
    void finish() {
        thread.shutdown();
    }

    private void execute(Runnable task) {
        if (!thread.isShutdown()) {
            thread.execute(task);
        }
    }

    private static <T> Runnable task(Supplier<T> work, Consumer<T> then, Consumer<MorulaException> failed) {
        return () -> {
            try {
                T result = work.get();
                EventQueue.invokeLater(() -> then.accept(result));
            } catch (MorulaException fault) {
                EventQueue.invokeLater(() -> failed.accept(fault));
            }
        };
    }
}
