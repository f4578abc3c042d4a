package morula.corrector;

import ij.plugin.frame.RoiManager;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import javax.swing.JFileChooser;

/** Passes ROIs between Python and the ROI Manager, in a zip: Python alone turns them into voxels and back. */
final class RoiExchange {
    private final Workbench bench;
    private File lastChosen;

    RoiExchange(Workbench bench) {
        this.bench = bench;
    }

    void toManager() {
        File zip = temporary();
        bench.send(Workbench.action("export_rois").with("path", zip.getPath()).with("t", bench.view.t()), reply -> {
            if (!reply.flag("refused")) {
                new Thread(() -> RoiManager.getRoiManager().runCommand("Open", zip.getPath()), "Morula: ROIs").start();
            }
        });
    }

    void fromManager() {
        RoiManager manager = RoiManager.getInstance();
        if (manager == null || manager.getCount() == 0) {
            bench.say("The ROI Manager is empty. Add ROIs to it first.", true);
            return;
        }
        File zip = temporary();
        bench.children.editing.queue(() -> manager.runCommand("Save", zip.getPath()), saved -> importFrom(zip),
                bench::failed);
    }

    void fromFiles() {
        JFileChooser chooser = new JFileChooser(lastChosen);
        chooser.setDialogTitle("A .roi or .zip file, or a folder of AnnotatorJ's zips");
        chooser.setFileSelectionMode(JFileChooser.FILES_AND_DIRECTORIES);
        if (chooser.showDialog(bench.window, "Import") == JFileChooser.APPROVE_OPTION) {
            lastChosen = chooser.getSelectedFile();
            importFrom(lastChosen);
        }
    }

    private void importFrom(File source) {
        bench.send(Workbench.action("import_rois").with("source", source.getPath()).with("t", bench.view.t())
                .with("z", bench.view.z));
    }

    private static File temporary() {
        try {
            File folder = java.nio.file.Files.createTempDirectory("morula").toFile();
            File zip = new File(folder, "RoiSet.zip");
            folder.deleteOnExit();
            zip.deleteOnExit();
            return zip;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
