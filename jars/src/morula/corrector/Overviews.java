package morula.corrector;

import java.awt.Dimension;
import java.awt.Panel;

/** The right part of a lineage's window: the small pictures, the whole embryo and the tree. */
@SuppressWarnings("serial")
final class Overviews extends Panel {
    private static final int GAP = 3;
    private static final double EMBRYO_SHARE = 0.48;

    final SideViews sides;
    final EmbryoView embryo;
    final TreeView tree;
    /** What fills this part alone; null while all three show. */
    private Pane alone;

    Overviews(Workbench bench, int width) {
        super(null);
        setBackground(Look.PANEL);
        setPreferredSize(new Dimension(width, 0));
        add(sides = new SideViews(bench));
        add(embryo = new EmbryoView(bench));
        add(tree = new TreeView(bench));
    }

    void toggleAlone(Pane pane) {
        alone = alone == pane ? null : pane;
        doLayout();
        tree.follow();
    }

    @Override
    public void doLayout() {
        int width = getWidth();
        for (Pane pane : new Pane[] {sides, embryo, tree}) {
            pane.setVisible(alone == null || alone == pane);
        }
        if (alone != null) {
            alone.setBounds(0, 0, width, getHeight());
            return;
        }
        int top = Math.min(SideViews.ROWS * (width / SideViews.COLUMNS + SideViews.HEADING_PIXELS), getHeight() / 2);
        int height = getHeight() - top - GAP;
        sides.setBounds(0, 0, width, top);
        if (height < 0.85 * width) {
            int left = (int) (EMBRYO_SHARE * width);
            embryo.setBounds(0, top + GAP, left, height);
            tree.setBounds(left + GAP, top + GAP, width - left - GAP, height);
        } else {
            int upper = (int) (EMBRYO_SHARE * height);
            embryo.setBounds(0, top + GAP, width, upper);
            tree.setBounds(0, top + 2 * GAP + upper, width, height - upper - GAP);
        }
    }
}
