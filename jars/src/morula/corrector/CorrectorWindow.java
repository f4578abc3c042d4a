package morula.corrector;

import static morula.corrector.Frames.Z;

import ij.CommandListener;
import ij.Executer;
import ij.IJ;
import ij.ImageListener;
import ij.ImagePlus;
import ij.WindowManager;
import ij.gui.GUI;
import ij.gui.ScrollbarWithLabel;
import ij.gui.StackWindow;
import java.awt.BorderLayout;
import java.awt.Component;
import java.awt.EventQueue;
import java.awt.Graphics;
import java.awt.GridLayout;
import java.awt.KeyboardFocusManager;
import java.awt.LayoutManager;
import java.awt.Panel;
import java.awt.Rectangle;
import java.awt.event.AdjustmentEvent;
import java.awt.event.ComponentAdapter;
import java.awt.event.ComponentEvent;
import java.awt.event.MouseWheelEvent;
import morula.MorulaException;

/** ImageJ's hyperstack window, with the corrector's panes around the image. */
@SuppressWarnings("serial")
final class CorrectorWindow extends StackWindow implements ImageListener, CommandListener {
    private static final int MOST_WIDTH = 1600;
    private static final int MOST_HEIGHT = 1000;
    private static final double RIGHT_SHARE = 0.38;

    final ImageView image;
    final Banner banner;
    /** A lineage has the first, and a stack of planes the second. The other is null. */
    final Overviews right;
    final Timeline timeline;
    private final KeyList keyList;
    private final Workbench bench;
    private final ScrollbarWithLabel slices;
    private final ScrollbarWithLabel times;

    private CorrectorWindow(Workbench bench, ImageView image, Rectangle bounds) {
        super(bench.view.image, image);
        this.bench = bench;
        this.image = image;
        banner = new Banner(bench);
        boolean flat = bench.frames.isFlat();
        right = flat ? null : new Overviews(bench, (int) (RIGHT_SHARE * bounds.width));
        timeline = flat ? new Timeline(bench) : null;
        keyList = new KeyList(bench);
        // Where only one axis is longer than 1, ImageJ gives it the slices' bar.
        slices = bench.frames.shape[Z] > 1 ? zSelector : null;
        times = flat ? null : tSelector != null || slices != null ? tSelector : zSelector;
    }

    static CorrectorWindow open(Workbench bench) {
        Rectangle screen = GUI.getMaxWindowBounds(IJ.getInstance());
        Rectangle bounds = new Rectangle(Math.min(screen.width, MOST_WIDTH), Math.min(screen.height, MOST_HEIGHT));
        bounds.setLocation(screen.x + (screen.width - bounds.width) / 2, screen.y + screen.height - bounds.height);
        CorrectorWindow window = new CorrectorWindow(bench, new ImageView(bench), bounds);
        window.arrange(bounds);
        return window;
    }

    void repaintAll() {
        for (Component part : new Component[] {image, banner, keyList}) {
            part.repaint();
        }
        repaintOverviews();
    }

    void repaintOverviews() {
        for (Component part : timeline != null ? new Component[] {timeline} : right.getComponents()) {
            part.repaint();
        }
    }

    /** What changes with the slice or the contrast. */
    void repaintPictures() {
        (timeline != null ? timeline : right.sides).repaint();
    }

    /** Sets the bars to where the user wants to be, which a slow disk may not have reached yet. */
    void showPosition() {
        if (slices != null) {
            slices.setValue(bench.view.z + 1);
        }
        if (times != null) {
            times.setValue(bench.view.index + 1);
        }
        if (timeline != null) {
            timeline.repaint();
        }
    }

    @Override
    public synchronized void adjustmentValueChanged(AdjustmentEvent event) {
        if (event.getSource() == slices) {
            bench.view.toSlice(slices.getValue() - 1);
        } else {
            bench.view.toFrame(times.getValue() - 1);
        }
    }

    @Override
    public synchronized void mouseWheelMoved(MouseWheelEvent event) {
        int steps = event.getWheelRotation();
        if (event.getSource() instanceof TreeView) {
            right.tree.wheel(event, event.getX(), event.getY());
        } else if (event.getSource() instanceof EmbryoView && !event.isShiftDown()) {
            right.embryo.zoom(-steps);
        } else if (event.getSource() == image && (event.isControlDown() || event.isMetaDown())) {
            image.zoom(-steps, event.getX(), event.getY());
        } else if (event.isShiftDown() || event.isAltDown() || timeline != null) {
            bench.view.toFrame(bench.view.index + steps);
        } else if (steps != 0) {
            bench.view.toSlice(bench.view.z + steps);
        }
        event.consume();
    }

    @Override
    public boolean close() {
        imp.changes = false;
        return super.close();
    }

    /** One of ImageJ's commands is about to use the slice, of which only the part on show has been read. */
    @Override
    public String commandExecuting(String command) {
        if (!EventQueue.isDispatchThread() && WindowManager.getCurrentWindow() == this) {
            try {
                bench.view.image.getProcessor().insert(bench.frames.getProcessor(bench.view.image.getCurrentSlice()),
                        0, 0);
            } catch (MorulaException fault) {
                EventQueue.invokeLater(() -> bench.failed(fault));
            }
        }
        return command;
    }

    @Override
    public void imageUpdated(ImagePlus updated) {
        if (updated == bench.view.image) {
            EventQueue.invokeLater(() -> {
                if (!bench.children.haveEnded()) {
                    bench.view.toImagePosition();
                    repaintPictures();
                }
            });
        }
    }

    @Override
    public void imageOpened(ImagePlus opened) {}

    @Override
    public void imageClosed(ImagePlus closedImage) {}

    /** Also reached when a command such as Scale or Crop gives the image another window. */
    @Override
    public void removeNotify() {
        ImagePlus.removeImageListener(this);
        Executer.removeCommandListener(this);
        if (bench != null) {
            KeyboardFocusManager.getCurrentKeyboardFocusManager().removeKeyEventDispatcher(bench.keys);
            bench.children.end();
        }
        super.removeNotify();
    }

    @Override
    public void paint(Graphics g) {}

    @Override
    public void drawInfo(Graphics g) {}

    @Override
    public void maximize() {}

    @Override
    public void minimize() {}

    @Override
    public Rectangle getMaximumBounds() {
        return GUI.getMaxWindowBounds(this);
    }

    private void arrange(Rectangle bounds) {
        removeAll();
        setLayout(new BorderLayout());
        setBackground(Look.PANEL);
        Panel bars = panel(new GridLayout(0, 1, 0, 2));
        for (ScrollbarWithLabel bar : new ScrollbarWithLabel[] {slices, times}) {
            if (bar != null) {
                bars.add(bar);
            }
        }
        Panel middle = panel(new BorderLayout(0, 2));
        middle.add(image, BorderLayout.CENTER);
        middle.add(timeline != null ? timeline : bars, BorderLayout.SOUTH);
        Panel work = panel(new BorderLayout(2, 0));
        work.add(banner, BorderLayout.NORTH);
        work.add(middle, BorderLayout.CENTER);
        if (timeline == null) {
            work.add(right, BorderLayout.EAST);
            right.tree.addMouseWheelListener(this);
            right.embryo.addMouseWheelListener(this);
        }
        add(keyList, BorderLayout.WEST);
        add(work, BorderLayout.CENTER);
        setMaximizedBounds(null);
        setBounds(bounds);
        validate();
        image.addComponentListener(new ComponentAdapter() {
            @Override
            public void componentResized(ComponentEvent event) {
                image.resized();
            }
        });
        image.addMouseWheelListener(this);
        KeyboardFocusManager.getCurrentKeyboardFocusManager().addKeyEventDispatcher(bench.keys);
        ImagePlus.addImageListener(this);
        Executer.addCommandListener(this);
        setVisible(true);
        image.requestFocus();
    }

    private static Panel panel(LayoutManager layout) {
        Panel panel = new Panel(layout);
        panel.setBackground(Look.PANEL);
        return panel;
    }
}
