package morula.menu;

import ij.IJ;
import ij.ImagePlus;
import ij.WindowManager;
import ij.measure.ResultsTable;
import java.awt.Rectangle;
import java.io.File;
import java.util.Collections;
import java.util.List;
import morula.python.Message;

/** Plugins > Morula > Compare with TrackMate. */
public final class Compare extends Command {
    private static final String TABLE = "Morula comparison";
    private static final int TABLE_WIDTH = 520, TABLE_HEIGHT = 220;

    @Override
    protected void perform() {
        Form form = form();
        form.fill();
        Message request = form.request().with("keywords", Collections.singletonMap("fiji", thisFiji()));
        Message reply = Job.run(form.title, request);
        if (IJ.getInstance() != null) {
            ImagePlus plot = IJ.openImage(reply.text("plot"));
            plot.show();
            table(reply.list("columns"), reply.list("rows")).show(TABLE);
            if (plot.getWindow() != null) { // In a macro's batch mode it has none.
                Rectangle above = plot.getWindow().getBounds();
                WindowManager.getWindow(TABLE).setBounds(above.x, above.y + above.height, TABLE_WIDTH, TABLE_HEIGHT);
            }
        }
    }

    /** Returns this Fiji's folder, or null in an ImageJ that has none. */
    private static String thisFiji() {
        String plugins = IJ.getDirectory("plugins");
        return plugins == null ? System.getProperty("plugins.dir") : new File(plugins).getAbsoluteFile().getParent();
    }

    private static ResultsTable table(List<?> columns, List<?> rows) {
        ResultsTable table = new ResultsTable();
        table.showRowNumbers(false);
        for (Object row : rows) {
            table.incrementCounter();
            for (int column = 0; column < columns.size(); column++) {
                table.addValue((String) columns.get(column), (String) ((List<?>) row).get(column));
            }
        }
        return table;
    }
}
