package morula.setup;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/** A pin names one file of the set-up, with its size and its hash. Its other half is in jars/pins.py. */
final class Pin {
    static final String MICROMAMBA = "micromamba", UV = "uv", PYTHON = "python", CORE = "core", MORULA = "morula";
    static final String FROM_CONDA = "conda", FROM_PYPI = "pypi", FROM_ZIP = "zip"; // Or an index's address.
    private static final int KEY_DIGITS = 8; // Few, because Windows limits the length of a path.

    final String part;
    final String source;
    final String path;
    final long size;
    final String sha256;

    Pin(String line) {
        String[] columns = line.split("\t");
        part = columns[0];
        source = columns[1];
        path = columns[2];
        size = Long.parseLong(columns[3]);
        sha256 = columns[4];
    }

    String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** Returns a short word that changes when any of these files does. */
    static String key(List<Pin> pins) {
        MessageDigest digest = newDigest();
        pins.forEach(pin -> digest.update(pin.sha256.getBytes(StandardCharsets.US_ASCII)));
        return hex(digest).substring(0, KEY_DIGITS);
    }

    static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    static String hex(MessageDigest digest) {
        return String.format("%064x", new BigInteger(1, digest.digest()));
    }
}
