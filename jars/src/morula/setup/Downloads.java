package morula.setup;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLException;
import morula.MorulaException;

/** This class fetches pinned files. A file gets its place only when its hash is right, and then serves the next try. */
final class Downloads {
    private static final int AT_ONCE = 4;
    private static final int TRIES = 3;
    private static final int POLL_MS = 200;
    private static final int PIECE_BYTES = 1 << 16;
    private static final double MB = 1e6;

    private final Home home;
    private final Network network = new Network();
    private final AtomicLong received = new AtomicLong();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    Downloads(Home home) throws IOException {
        this.home = home;
    }

    /** The folder is named after the hash, so that a file of the same name in another version is not taken for it. */
    static Path file(Home home, Pin pin) {
        return home.downloads.resolve(Pin.key(Collections.singletonList(pin))).resolve(pin.name());
    }

    static boolean isNeeded(Home home, Pin pin) {
        return !pin.source.equals(Pin.FROM_ZIP) && file(home, pin).toFile().length() != pin.size;
    }

    /** Returns once all are there, or at once on the first failure or on Cancel, even if a server is silent. */
    void fetch(List<Pin> wanted, Watch watch) throws IOException, InterruptedException {
        watch.show("Checking earlier downloads", 0, 1);
        List<Pin> pins = new ArrayList<>();
        for (Pin pin : wanted) {
            watch.check();
            if (!pin.source.equals(Pin.FROM_ZIP) && (isNeeded(home, pin) || !isSound(pin))) {
                pins.add(pin);
            }
        }
        int total = (int) Math.ceil(pins.stream().mapToLong(pin -> pin.size).sum() / MB);
        AtomicInteger left = new AtomicInteger(pins.size());
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE, work -> {
            Thread thread = new Thread(work, "Morula: downloading");
            thread.setDaemon(true);
            return thread;
        });
        pins.stream().sorted(Comparator.comparingLong(pin -> -pin.size)).forEach(pin -> threads.execute(() -> {
            try {
                fetchOrExplain(pin);
                if (left.decrementAndGet() == 0) {
                    ended.complete(null);
                }
            } catch (RuntimeException error) {
                ended.completeExceptionally(error);
            }
        }));
        try {
            while (left.get() > 0) {
                watch.check();
                watch.show("Downloading (MB)", (int) (received.get() / MB), total);
                try {
                    ended.get(POLL_MS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException notYet) {
                    continue;
                } catch (ExecutionException failed) {
                    throw (RuntimeException) failed.getCause();
                }
            }
        } finally {
            ended.cancel(false);
            threads.shutdownNow();
        }
    }

    private boolean isSound(Pin pin) throws IOException {
        MessageDigest digest = Pin.newDigest();
        byte[] piece = new byte[PIECE_BYTES];
        try (InputStream kept = Files.newInputStream(file(home, pin))) {
            for (int count = kept.read(piece); count >= 0; count = kept.read(piece)) {
                digest.update(piece, 0, count);
            }
        }
        return Pin.hex(digest).equals(pin.sha256);
    }

    private void fetchOrExplain(Pin pin) {
        boolean conda = pin.source.equals(Pin.FROM_CONDA);
        String site = conda ? Site.CONDA.address()
                : pin.source.equals(Pin.FROM_PYPI) ? Site.PYPI.address() : pin.source + "/";
        String from = "the mirror";
        for (int tries = 1; ; tries++) {
            try {
                URI base = network.parse(site);
                from = base.toString();
                save(pin, conda ? base.resolve(pin.path) : lookUp(pin, base));
                return;
            } catch (IOException | IllegalArgumentException error) {
                if (tries == TRIES) {
                    throw new MorulaException("Cannot download " + pin.name() + " from " + from + ": " + cause(error)
                            + ". Check the connection. If your institute has a proxy, give it under Edit > Options > "
                            + "Proxy Settings; if it has mirrors, give them in the set-up's dialog.");
                }
            }
        }
    }

    /** A mirror keeps its files wherever it likes, and says where on the project's page (PEP 503). */
    private URI lookUp(Pin pin, URI index) throws IOException {
        URI page = index.resolve(pin.path.substring(0, pin.path.indexOf('/') + 1));
        try (Scanner links = new Scanner(network.open(page, true), "UTF-8")) {
            while (links.findWithinHorizon("href=[\"']([^\"'#]+)", 0) != null) {
                URI link = page.resolve(links.match().group(1).replace("&amp;", "&"));
                if (String.valueOf(link.getPath()).endsWith("/" + pin.name())) {
                    return link;
                }
            }
            throw links.ioException() != null ? links.ioException() : new FileNotFoundException("it is not offered");
        }
    }

    private void save(Pin pin, URI address) throws IOException {
        MessageDigest digest = Pin.newDigest();
        byte[] piece = new byte[PIECE_BYTES];
        long size = 0;
        checkWanted();
        Path partial = Files.createTempFile(home.downloads, "partial", "");
        try {
            try (InputStream from = network.open(address, false); OutputStream to = Files.newOutputStream(partial)) {
                for (int count = from.read(piece); count >= 0 && size <= pin.size; count = from.read(piece)) {
                    checkWanted();
                    to.write(piece, 0, count);
                    digest.update(piece, 0, count);
                    size += count;
                    received.addAndGet(count);
                }
            }
            if (!Pin.hex(digest).equals(pin.sha256)) {
                throw new IOException(size < pin.size ? "the transfer broke off, or another file was sent"
                        : "its hash is not the pinned one, so it was damaged or changed on the way");
            }
            Files.createDirectories(file(home, pin).getParent());
            Files.move(partial, file(home, pin), StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException error) {
            received.addAndGet(-size);
            throw error;
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private void checkWanted() {
        if (ended.isDone()) {
            throw new CancellationException();
        }
    }

    private static String cause(Exception error) {
        if (error instanceof UnknownHostException) {
            return "no computer named " + error.getMessage() + " was found";
        }
        return error instanceof SSLException ? "the connection is not trusted, or was cut" : error.getMessage();
    }
}
