package morula.corrector;

import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.util.List;
import morula.python.Message;

/** Two rows of small pictures: the selected nucleus from two sides, and the nuclei that it is judged against. */
@SuppressWarnings("serial")
public final class SideViews extends Pane {
    static final int HEADING_PIXELS = 17;
    static final int ROWS = 2;
    static final int COLUMNS = 4;
    private static final int GAP = 3;

    private final Tile[] tiles = new Tile[ROWS * COLUMNS];

    SideViews(Workbench bench) {
        super(bench, Look.PANEL, 0, 0);
        for (int i = 0; i < tiles.length; i++) {
            tiles[i] = new Tile(bench, Viewpoint.MAIN_RANK + 1 + i);
        }
    }

    /** The words on each picture, with its middle. */
    public String getText() {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < tiles.length; i++) {
            text.append(tiles[i].text().isEmpty() ? "" : target(tiles[i].text(), cell(i).getCenterX(),
                    cell(i).getCenterY()));
        }
        return text.toString();
    }

    /** Reads the pictures whose place has changed, or all of them `again`. */
    void update(boolean again) {
        Message[] wanted = new Message[tiles.length];
        for (Message tile : bench.state.messages("tiles")) {
            wanted[tile.integer("row") * COLUMNS + tile.integer("column")] = tile;
        }
        for (int i = 0; i < tiles.length; i++) {
            tiles[i].update(wanted[i], again, this::repaint);
        }
    }

    @Override
    void draw(Graphics2D g) {
        for (int i = 0; i < tiles.length; i++) {
            Rectangle cell = cell(i);
            Graphics2D inside = (Graphics2D) g.create(cell.x, cell.y, cell.width, cell.height);
            tiles[i].draw(inside, cell);
            inside.dispose();
        }
        List<?> headings = bench.state.list("headings");
        g.setFont(Look.BOLD);
        g.setColor(bench.state.has("doubt") ? Look.DOUBT : Look.FAINT);
        for (int row = 0; row < headings.size(); row++) {
            Rectangle cell = cell(row * COLUMNS + 1);
            g.drawString((String) headings.get(row), cell.x + 2, cell.y - 4);
        }
    }

    @Override
    void pressed(int x, int y) {
        for (int i = 0; i < tiles.length; i++) {
            Rectangle cell = cell(i);
            if (cell.contains(x, y)) {
                tiles[i].click(x - cell.x, y - cell.y, cell);
            }
        }
    }

    private Rectangle cell(int i) {
        int width = (getWidth() - 2 * GAP) / COLUMNS;
        int height = getHeight() / ROWS;
        int left = i % COLUMNS * width + (i % COLUMNS == 0 ? 0 : 2 * GAP);
        return new Rectangle(left, i / COLUMNS * height + HEADING_PIXELS, width - GAP, height - HEADING_PIXELS - 1);
    }
}
