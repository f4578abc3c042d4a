package morula.menu;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import morula.corrector.Corrector;
import morula.images.OpenImages;
import morula.python.Message;

/** Plugins > Morula > Run Pipeline. */
public final class RunPipeline extends Command {
    private static final String TITLE = "Run Pipeline";
    private static final int SIGNALS = 3;

    @Override
    protected void perform() {
        Form form = new Form(TITLE);
        Field movie = form.fileOrFolder("movie", "Movie").required().under("From a movie of nuclei to a lineage tree");
        movie.preset(OpenImages.inFront());
        Field results = form.results().beside(movie, "_morula");
        Field channel = form.text("channel", "Nuclei in channel");
        Field position = form.text("position", "Position").besideLast().of(movie);
        position.hint("numbers or names, if the movie has several");
        Field frames = form.text("frames", "Frames").of(movie).hint("as 10-50");
        Field crop = form.text("crop", "Crop").besideLast().of(movie).hint("as y=0-99,x=50-149");
        Field axes = form.text("axes", "Axes").besideLast().of(movie).hint("as TZ24");
        Field z = form.text("voxel_z", "Voxel size z").under("Calibration, where the files do not state it");
        Field y = form.text("voxel_y", "y").besideLast();
        Field x = form.text("voxel_x", "x").besideLast().hint("µm");
        Field interval = form.text("interval", "Interval").hint("minutes from frame to frame");
        Field override = form.flag("override", "Use these even if the files state others");
        override.of(movie);
        List<Field[]> signals = new ArrayList<>();
        for (int n = 1; n <= SIGNALS; n++) {
            Field name = form.text("name" + n, "Signal " + n);
            name.under(n == 1 ? "Signals to measure: a name, then a movie, a channel number, or both" : null);
            Field source = form.fileOrFolder("signal" + n, "in").besideLast().of(movie);
            signals.add(new Field[] {name, source, form.text("channel" + n, "channel").besideLast()});
        }
        Field model = form.folder("model", "Model").under("Seldom needed").hint("empty for the bundled one");
        Field size = form.text("nucleus_size", "Nucleus size").of(movie).hint("µm across; empty to find it");
        Field mend = form.choice("mend", "Mend labels", "as before", "yes", "no");
        mend.forgotten().hint("from the frames around; a new folder's are");
        Field labels = form.fileOrFolder("labels", "Own labels").of(movie);
        Field embryo = form.text("embryo", "Embryo").of(movie);
        embryo.hint("its number, if several are in the field");
        Field specimen = form.choice("specimen", "Specimen", "as before", "auto", "mouse", "whole-mouse", "other");
        specimen.forgotten().hint("only a mouse embryo has stages and fates");
        form.fill();

        Message request = new Message().with("do", "run").with("movie", movie.text()).with("results", results.text());
        request.with("voxel_size", Arrays.asList(z.number(), y.number(), x.number()));
        request.with("interval", interval.number()).with("override", override.flag()).with("channel", channel.text());
        request.with("position", position.text()).with("frames", frames.text());
        request.with("crop", crop.text()).with("axes", axes.text());
        request.with("signals", signals.stream().map(RunPipeline::texts).collect(Collectors.toList()));
        request.with("model", model.text()).with("labels", labels.text()).with("embryo", embryo.number());
        request.with("specimen", specimen.text()).with("mend", mend.text());
        // The dialog shows all settings, so an empty field takes a size back. A macro keeps what it leaves out.
        request.with("nucleus_size", size.text() == null && form.isDialog() ? Double.valueOf(0) : size.number());
        if (form.isDialog() && "bundled".equals(model.text())) {
            Form.remember("", model.key, ""); // It would segment anew every older folder that is run after this one.
        }
        Job.runAndOffer(form, request, "Correct", () -> Corrector.open(results.text()));
    }

    private static List<String> texts(Field[] fields) {
        return Arrays.stream(fields).map(Field::text).collect(Collectors.toList());
    }
}
