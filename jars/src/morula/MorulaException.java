package morula;

/** A fault that the user can put right. The message gives the file, the cause and the remedy. */
public class MorulaException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public MorulaException(String message) {
        super(message);
    }
}
