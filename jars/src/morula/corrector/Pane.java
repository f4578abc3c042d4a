package morula.corrector;

import java.awt.Canvas;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;

/** A part of the window that draws itself. */
@SuppressWarnings("serial")
abstract class Pane extends Canvas {
    final Workbench bench;
    private final Look look = new Look();

    Pane(Workbench bench, Color background, int width, int height) {
        this.bench = bench;
        setBackground(background);
        setPreferredSize(new Dimension(width, height));
        addMouseListener(new MouseAdapter() {
            @Override
            public void mousePressed(MouseEvent event) {
                if (event.getButton() == MouseEvent.BUTTON1) {
                    pressed(event.getX(), event.getY());
                }
            }
        });
    }

    abstract void draw(Graphics2D g);

    void pressed(int x, int y) {}

    /** For a pane's text: something that can be clicked, and where. */
    static String target(String words, double x, double y) {
        return words + " @" + Math.round(x) + "," + Math.round(y) + ";";
    }

    @Override
    public final void update(Graphics screen) {
        paint(screen);
    }

    @Override
    public final void paint(Graphics screen) {
        look.paint(this, screen, this::draw);
    }
}
