package morula.klb;

import static morula.klb.Header.C;
import static morula.klb.Header.T;
import static morula.klb.Header.X;
import static morula.klb.Header.Y;
import static morula.klb.Header.Z;

import ij.VirtualStack;
import ij.process.ImageProcessor;
import java.awt.EventQueue;
import java.io.File;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import morula.Errors;
import morula.MorulaException;
import morula.menu.Form;

/** The planes of one KLB file, or of one file for each frame, read as they are looked at. */
final class KlbStack extends VirtualStack {
    private static final long KEPT_BYTES = Math.min(512L << 20, Runtime.getRuntime().maxMemory() / 8);
    private static final int KEPT_SLABS = 256;
    /** The thread on which ImageJ follows a window's sliders. An exception would leave them dead. */
    private static final String SLIDER_THREAD = "zSelector";

    final Header header;
    final int frames;
    private final List<File> files;
    /** The decoded slabs, the most recently used first. */
    private final Deque<Slab> kept = new ArrayDeque<>();
    private final Set<File> reported = ConcurrentHashMap.newKeySet();
    private final Set<Integer> unreadable = ConcurrentHashMap.newKeySet();
    private boolean rounded;

    KlbStack(List<File> files) {
        this.files = files;
        try (KlbFile first = new KlbFile(files.get(0))) {
            header = first.header;
        } catch (IOException error) {
            throw KlbFile.unreadable(files.get(0), error);
        }
        if (files.size() > 1 && header.size[T] > 1) {
            throw new MorulaException(files.get(0) + " is a whole movie of " + header.size[T]
                    + " frames, among other files. Name one file.");
        }
        frames = files.size() * header.size[T];
        if ((long) frames * header.size[C] * header.size[Z] > Integer.MAX_VALUE) {
            throw new MorulaException(files.get(0) + " has more planes than ImageJ can count. Split it into parts.");
        }
    }

    /** Reads a plane. Planes count from 1: channels fastest, then z, then frames. */
    synchronized ImageProcessor read(int n) {
        int channel = (n - 1) % header.size[C];
        int z = (n - 1) / header.size[C] % header.size[Z];
        int time = frame(n) % header.size[T];
        try {
            Slab slab = kept.stream().filter(each -> each.holds(file(n), z, channel, time)).findAny()
                    .orElseGet(() -> decode(file(n), z, channel, time));
            kept.remove(slab);
            kept.addFirst(slab);
            while (kept.size() > KEPT_SLABS || kept.stream().skip(1).mapToLong(Slab::bytes).sum() > KEPT_BYTES) {
                kept.removeLast();
            }
            unreadable.remove(n);
            return checked(slab.plane(z, channel, time), n);
        } catch (OutOfMemoryError error) {
            kept.clear();
            throw new MorulaException("ImageJ has too little memory left for " + file(n)
                    + ". Close other images, or raise the limit in Edit > Options > Memory & Threads.");
        }
    }

    /** A plane that cannot be read is shown black and says so, but a command or macro that needs it is stopped. */
    @Override
    public ImageProcessor getProcessor(int n) {
        try {
            return read(n);
        } catch (MorulaException error) {
            if (!EventQueue.isDispatchThread() && !Thread.currentThread().getName().equals(SLIDER_THREAD)) {
                Errors.show(error.getMessage());
                throw Errors.stop();
            }
            unreadable.add(n);
            if (reported.add(file(n))) {
                EventQueue.invokeLater(() -> Errors.show(error.getMessage()));
            }
            return Slab.blank(header);
        }
    }

    @Override
    public int getSize() {
        return header.size[C] * header.size[Z] * frames;
    }

    @Override
    public int getWidth() {
        return header.size[X];
    }

    @Override
    public int getHeight() {
        return header.size[Y];
    }

    @Override
    public int getBitDepth() {
        return header.type.shownBits;
    }

    @Override
    public String getSliceLabel(int n) {
        return (unreadable.contains(n) ? "UNREADABLE " : "") + getFileName(n);
    }

    @Override
    public String getFileName(int n) {
        return file(n).getName();
    }

    @Override
    public void deleteSlice(int n) {
        Errors.show("Planes cannot be deleted from a KLB file. Use Image > Duplicate first.");
        throw Errors.stop();
    }

    private int frame(int n) {
        return (n - 1) / header.size[C] / header.size[Z];
    }

    private File file(int n) {
        return files.get(frame(n) / header.size[T]);
    }

    private Slab decode(File file, int z, int channel, int time) {
        try (KlbFile klb = new KlbFile(file)) {
            if (!Arrays.equals(klb.header.size, header.size) || klb.header.type.shownBits != header.type.shownBits) {
                throw new MorulaException(file + " differs in size or pixel type from " + files.get(0).getName()
                        + ". Open it by itself.");
            }
            return klb.slab(z, channel, time);
        } catch (IOException error) {
            throw KlbFile.unreadable(file, error);
        }
    }

    private ImageProcessor checked(ImageProcessor plane, int n) {
        if (!rounded && header.type.isWhole() && header.type.bytes > 2
                && Math.max(plane.getMax(), -plane.getMin()) > PixelType.MAX_EXACT) {
            rounded = true;
            Form.log(file(n) + " has values above 16,777,216, which ImageJ can only show rounded.");
        }
        return plane;
    }
}
