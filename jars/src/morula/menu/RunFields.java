package morula.menu;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import morula.python.Message;

/** The settings of a run, which one movie and many share. Their other half is morula/fiji/run_settings.py. */
final class RunFields {
    private static final int SIGNALS = 3;

    private final Form form;
    private final Field channel;
    private final Field position;
    private final Field frames;
    private final Field crop;
    private final Field axes;
    private final List<Field> voxelSize = new ArrayList<>();
    private final Field interval;
    private final Field override;
    private final List<Field[]> signals = new ArrayList<>();
    private final Field model;
    private final Field size;
    private final Field mend;
    private final Field labels;
    private final Field embryo;
    private final Field specimen;

    /** With `many`, a signal is a channel of each movie, and there are no labels of one's own. */
    RunFields(Form form, Field movie, boolean many) {
        this.form = form;
        channel = form.text("channel", "Nuclei in channel");
        position = form.text("position", "Position").besideLast().of(movie);
        position.hint("numbers or names, if the movie has several");
        frames = form.text("frames", "Frames").of(movie).hint("as 10-50");
        crop = form.text("crop", "Crop").besideLast().of(movie).hint("as y=0-99,x=50-149");
        axes = form.text("axes", "Axes").besideLast().of(movie).hint("as TZ24");
        voxelSize.add(form.text("voxel_z", "Voxel size z").under("Calibration, where the files do not state it"));
        voxelSize.add(form.text("voxel_y", "y").besideLast());
        voxelSize.add(form.text("voxel_x", "x").besideLast().hint("µm"));
        interval = form.text("interval", "Interval").hint("minutes from frame to frame");
        override = form.flag("override", "Use these even if the files state others").of(movie);
        String heading = "Signals to measure: a name, then "
                + (many ? "a channel number" : "a movie, a channel number, or both");
        for (int n = 1; n <= SIGNALS; n++) {
            Field name = form.text("name" + n, "Signal " + n).under(n == 1 ? heading : null);
            Field source = many ? null : form.fileOrFolder("signal" + n, "in").besideLast().of(movie);
            signals.add(new Field[] {name, source, form.text("channel" + n, "channel").besideLast()});
        }
        model = form.folder("model", "Model").under("Seldom needed").hint("empty for the bundled one");
        size = form.text("nucleus_size", "Nucleus size").of(movie).hint("µm across; empty to find it");
        embryo = form.text("embryo", "Embryo").besideLast().of(movie).hint("its number, if there are several");
        mend = form.choice("mend", "Mend labels", "as before", "yes", "no");
        mend.forgotten().hint("from the frames around; a new folder's are");
        labels = many ? null : form.fileOrFolder("labels", "Own labels").of(movie);
        specimen = form.choice("specimen", "Specimen", "as before", "auto", "mouse", "whole-mouse", "other");
        specimen.forgotten().hint("only a mouse embryo has stages and fates");
    }

    /** With the values that the fields have now. */
    Message request(String job) {
        Message request = new Message().with("do", job).with("channel", channel.text());
        request.with("voxel_size", voxelSize.stream().map(Field::number).collect(Collectors.toList()));
        request.with("interval", interval.number()).with("override", override.flag());
        request.with("position", position.text()).with("frames", frames.text());
        request.with("crop", crop.text()).with("axes", axes.text());
        request.with("signals", signals.stream().map(RunFields::texts).collect(Collectors.toList()));
        request.with("model", model.text()).with("labels", text(labels)).with("embryo", embryo.number());
        request.with("specimen", specimen.text()).with("mend", mend.text());
        // The dialog shows all settings, so an empty field takes a size back. A macro keeps what it leaves out.
        request.with("nucleus_size", size.text() == null && form.isDialog() ? Double.valueOf(0) : size.number());
        if (form.isDialog() && "bundled".equals(model.text())) {
            // It would segment anew every older folder that is run after this one.
            Form.remember(form.workflow, model.key, "");
        }
        return request;
    }

    private static List<String> texts(Field[] fields) {
        return Arrays.stream(fields).map(RunFields::text).collect(Collectors.toList());
    }

    private static String text(Field field) {
        return field == null ? null : field.text();
    }
}
