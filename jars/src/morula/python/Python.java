package morula.python;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import morula.MorulaException;

/**
 * Morula's Python as a child process. Its other half is morula/fiji/child.py.
 *
 * <p>A message is one line of JSON, then as many raw bytes as its field "bytes" says. The user's text travels only in
 * messages, so no shell or code page can change it. The child ends when its input closes, which the operating system
 * does for us even if Fiji is killed. Calls block: keep them off the event thread.
 */
public final class Python implements AutoCloseable {
    private static final int SECONDS_TO_END = 3;

    private final Process process;
    private final DataInputStream replies;
    private final Thread listener = new Thread(this::listen, "Morula: Python's messages");
    private volatile String lastWords = "";
    private volatile boolean closed;

    /** Starts a module, such as "morula.fiji.menu", whose main part calls morula.fiji.child.serve. */
    public Python(String module) {
        process = Installation.start("-P", "-X", "utf8", "-m", module);
        replies = new DataInputStream(new BufferedInputStream(process.getInputStream(), 1 << 16));
        listener.setDaemon(true);
        listener.start();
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
            send(request);
            Message reply = receive();
            for (; reply.has("progress"); reply = receive()) {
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

    /** Whether we ended it. A call that was under way then throws a {@link Died} that nobody needs to see. */
    public boolean isClosed() {
        return closed;
    }

    /** Ends the child, whatever it is doing. Returns at once, on any thread. */
    @Override
    public void close() {
        closed = true;
        new Thread(this::end, "Morula: ending Python").start();
    }

    private void send(Message request) throws IOException {
        OutputStream pipe = process.getOutputStream();
        request.with("bytes", request.payload.length);
        pipe.write((Json.write(request.fields) + "\n").getBytes(StandardCharsets.UTF_8));
        pipe.write(request.payload);
        pipe.flush();
    }

    private Message receive() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (byte b = replies.readByte(); b != '\n'; b = replies.readByte()) {
            line.write(b);
        }
        String text = line.toString("UTF-8");
        if (!text.startsWith("{\"bytes\"")) {
            return receive(); // Something in the user's environment printed while Python started.
        }
        Message message = Message.of(Json.read(text));
        message.payload = new byte[message.integer("bytes")];
        replies.readFully(message.payload);
        return message;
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
