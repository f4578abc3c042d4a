package morula.setup;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import morula.klb.Bzip2;

/** These methods take one file out of an archive, by its name in whichever folder. */
final class Archives {
    private static final int BLOCK = 512, NAME_BYTES = 100, SIZE_AT = 124, SIZE_BYTES = 12; // The ustar header.
    private static final int MOST_RATIO = 6; // Of unpacked to packed bytes. Micromamba's is under 3.

    private Archives() {}

    static void unzip(Path archive, String name, Path target) throws IOException {
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            ZipEntry found = zip.stream().filter(entry -> isNamed(entry.getName(), name)).findFirst()
                    .orElseThrow(() -> lacks(archive, name));
            Files.copy(zip.getInputStream(found), target, StandardCopyOption.REPLACE_EXISTING);
        }
    }

    /** Reads a .tar.bz2. */
    static void untar(Path archive, String name, Path target) throws IOException {
        byte[] packed = Files.readAllBytes(archive);
        byte[] tar;
        try {
            tar = Bzip2.decodeUpTo(packed, MOST_RATIO * packed.length);
        } catch (DataFormatException error) {
            throw lacks(archive, name);
        }
        for (int at = 0; at < tar.length && tar[at] != 0; ) {
            int size = Integer.parseInt(text(tar, at + SIZE_AT, SIZE_BYTES), 8);
            if (isNamed(text(tar, at, NAME_BYTES), name)) {
                Files.write(target, Arrays.copyOfRange(tar, at + BLOCK, at + BLOCK + size));
                return;
            }
            at += BLOCK + (size + BLOCK - 1) / BLOCK * BLOCK;
        }
        throw lacks(archive, name);
    }

    private static boolean isNamed(String path, String name) {
        return ("/" + path).endsWith("/" + name);
    }

    private static String text(byte[] bytes, int at, int length) {
        return new String(bytes, at, length, StandardCharsets.US_ASCII).trim();
    }

    private static IOException lacks(Path archive, String name) {
        return new IOException(archive.getFileName() + " does not hold " + name);
    }
}
