package morula.images;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import morula.MorulaException;
import morula.python.Message;
import morula.python.Pipe;

/** Answers one Python's questions about images that only Fiji can read. Its other half is morula/images/fiji. */
public final class Images implements AutoCloseable {
    private final BioFormats files = new BioFormats();

    /** Serves a Python that no Fiji has started, until it closes the pipe. */
    public static void main(String[] unused) {
        System.setProperty("java.awt.headless", "true");
        Pipe pipe = new Pipe(System.in, new FileOutputStream(FileDescriptor.out));
        System.setOut(System.err); // Bio-Formats prints as it reads.
        try (Images images = new Images()) {
            while (true) {
                pipe.send(images.answer(pipe.receive()));
            }
        } catch (IOException closed) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Every question gets an answer, since Python waits for it. */
    public Message answer(Message question) {
        Message answer;
        try {
            answer = find(question);
        } catch (MorulaException error) {
            answer = new Message().with("error", error.getMessage());
        } catch (OutOfMemoryError error) {
            answer = new Message().with("error", "Fiji has too little memory to read the image. Close other images.");
        } catch (RuntimeException | LinkageError error) {
            answer = new Message().with("error", "Fiji could not read the image (" + error + ").");
        }
        return answer.with("answer", true);
    }

    @Override
    public void close() {
        files.close();
    }

    private Message find(Message question) {
        switch (question.text("ask")) {
            case "open images":
                return new Message().with("images", OpenImages.describeAll());
            case "open plane":
                return new Message().withPayload(OpenImages.plane(question.integer("id"), question.integer("number")));
            case "open checksum":
                return new Message().with("sum", OpenImages.checksum(question.integer("id")));
            case "file":
                return files.describe(question.text("path"), question.text("version"));
            default:
                return new Message().withPayload(files.plane(question.text("path"), question.text("version"),
                        question.integer("series"), question.integers("zct")));
        }
    }
}
