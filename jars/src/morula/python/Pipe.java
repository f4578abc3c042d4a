package morula.python;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/**
 * Messages to and from Python. Its other half is morula/images/fiji/pipe.py.
 *
 * <p>A message is one line of JSON, then as many raw bytes as its field "bytes" says.
 */
public final class Pipe {
    private final DataInputStream incoming;
    private final OutputStream outgoing;

    public Pipe(InputStream incoming, OutputStream outgoing) {
        this.incoming = new DataInputStream(new BufferedInputStream(incoming, 1 << 16));
        this.outgoing = outgoing;
    }

    /** Sends a message. Any thread may call it. */
    public synchronized void send(Message message) throws IOException {
        message.with("bytes", message.payload.length);
        outgoing.write((Json.write(message.fields) + "\n").getBytes(StandardCharsets.UTF_8));
        outgoing.write(message.payload);
        outgoing.flush();
    }

    /** Waits for the next message. Only one thread may call it. */
    public Message receive() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (byte b = incoming.readByte(); b != '\n'; b = incoming.readByte()) {
            line.write(b);
        }
        String text = line.toString("UTF-8");
        if (!text.startsWith("{\"bytes\"")) {
            return receive(); // Something in the user's environment printed while Python started.
        }
        Message message = Message.of(Json.read(text));
        message.payload = new byte[message.integer("bytes")];
        incoming.readFully(message.payload);
        return message;
    }
}
