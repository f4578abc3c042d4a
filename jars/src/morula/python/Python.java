package morula.python;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import morula.MorulaException;
import morula.images.Images;

/**
 * Morula's Python as a child process. Its other half is morula/fiji/child.py.
 *
 * <p>The user's text travels only in messages, so no shell or code page can change it. The child ends when its input
 * closes, which the operating system does for us even if Fiji is killed. Calls block: keep them off the event thread.
 */
public final class Python implements AutoCloseable {
    private static final int SECONDS_TO_END = 3;
    private static final Message END = new Message();

    private final Process process;
    private final Pipe pipe;
    private final BlockingQueue<Message> replies = new LinkedBlockingQueue<>();
    private final Thread listener = new Thread(this::listen, "Morula: Python's messages");
    private volatile String lastWords = "";
    private volatile boolean closed;

    /** Starts a module, such as "morula.fiji.menu", whose main part calls morula.fiji.child.serve. */
    public Python(String module) {
        process = Installation.start("-P", "-X", "utf8", "-m", module);
        pipe = new Pipe(process.getInputStream(), process.getOutputStream());
        for (Thread thread : new Thread[] {listener, new Thread(this::receive, "Morula: Python's replies")}) {
            thread.setDaemon(true);
            thread.start();
        }
    }

    public Message call(Message request) {
        return call(request, progress -> {});
    }

    /**
     * Sends a request and waits for its reply, passing on each report of progress (task, done, total).
     *
     * @throws MorulaException if Python refuses the request, and lives on; or a {@link Died} if it has ended
     */
    public synchronized Message call(Message request, Consumer<Message> progress) {
        try {
            pipe.send(request);
            Message reply = nextReply();
            for (; reply.has("progress"); reply = nextReply()) {
                progress.accept(reply.message("progress"));
            }
            if (reply.has("lacks_extra")) {
                throw new LacksExtra(reply.text("error"), reply.text("lacks_extra"));
            }
            if (reply.has("error")) {
                throw new MorulaException(reply.text("error"));
            }
            return reply;
        } catch (IOException error) {
            throw new Died(obituary());
        }
    }

    /** Returns whether we ended it. A call that was under way then throws a {@link Died} that nobody needs to see. */
    public boolean isClosed() {
        return closed;
    }

    /** Ends the child, whatever it is doing. Returns at once, on any thread. */
    @Override
    public void close() {
        closed = true;
        new Thread(this::end, "Morula: ending Python").start();
    }

    private Message nextReply() throws IOException {
        try {
            Message reply = replies.take();
            if (reply == END) {
                replies.add(END);
                throw new EOFException();
            }
            return reply;
        } catch (InterruptedException interrupted) {
            throw new InterruptedIOException();
        }
    }

    /** Takes in Python's messages. It may ask for an image's planes at any time, also between calls. */
    private void receive() {
        try (Images images = new Images()) {
            while (true) {
                Message message = pipe.receive();
                if (message.has("ask")) {
                    pipe.send(images.answer(message));
                } else {
                    replies.add(message);
                }
            }
        } catch (IOException ended) {
            // The next call says why.
        } finally {
            replies.add(END);
        }
    }

    private void listen() {
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(process.getErrorStream(), StandardCharsets.UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                // Not System.err: Fiji would open its console for every warning of a library.
                System.out.println(line);
                lastWords = line.trim().isEmpty() ? lastWords : line.trim();
            }
        } catch (IOException ended) {
            // There is nothing more to hear.
        }
    }

    private void end() {
        try {
            process.getOutputStream().close();
        } catch (IOException ended) {
            // Its end of the pipe has closed already.
        }
        try {
            if (!process.waitFor(SECONDS_TO_END, TimeUnit.SECONDS)) {
                process.destroyForcibly().waitFor();
            }
            listener.join(TimeUnit.SECONDS.toMillis(1));
        } catch (InterruptedException interrupted) {
            process.destroyForcibly();
        }
    }

    private String obituary() {
        end();
        if (lastWords.contains("No module named")) {
            return "Morula is not complete in its Python (" + lastWords + "). " + Installation.remedy();
        }
        return "Morula's Python stopped unexpectedly" + (lastWords.isEmpty() ? "" : " (" + lastWords + ")")
                + ". It may have run out of memory. Everything finished before is saved: start the command again.";
    }

    /** The request needs an extra that is not installed. */
    public static final class LacksExtra extends MorulaException {
        private static final long serialVersionUID = 1L;

        public final String extra;

        LacksExtra(String message, String extra) {
            super(message);
            this.extra = extra;
        }
    }

    /** The child has ended. */
    public static final class Died extends MorulaException {
        private static final long serialVersionUID = 1L;

        Died(String message) {
            super(message);
        }
    }
}
