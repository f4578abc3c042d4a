// Runs the pipeline on each folder of frames inside a folder. Run it again to resume.
// Without a screen, give the argument MOVIES|RESULTS, or MOVIES|RESULTS|OPTIONS with options of Run Pipeline.

options = "";
if (getArgument() == "") {
    Dialog.create("Run Pipeline on Many Movies");
    Dialog.addDirectory("Folder of movies", call("ij.Prefs.get", "morula.many_movies", ""));
    Dialog.addDirectory("Folder for results", call("ij.Prefs.get", "morula.many_results", ""));
    Dialog.addMessage("Calibration, where the files do not state it; and channels, if a movie has several:");
    keys = newArray("voxel_z", "voxel_y", "voxel_x", "interval", "channel", "name1", "channel1", "name2", "channel2");
    labels = newArray("Voxel size z (microns)", "y", "x", "Interval (minutes)", "Nuclei in channel",
        "Signal 1, its name", "in channel", "Signal 2, its name", "in channel");
    for (i = 0; i < keys.length; i++)
        Dialog.addString(labels[i], call("ij.Prefs.get", "morula." + keys[i], ""));
    Dialog.show();
    movies = Dialog.getString();
    results = Dialog.getString();
    call("ij.Prefs.set", "morula.many_movies", movies);
    call("ij.Prefs.set", "morula.many_results", results);
    for (i = 0; i < keys.length; i++) {
        value = Dialog.getString();
        call("ij.Prefs.set", "morula." + keys[i], value);
        options += " " + keys[i] + "=[" + value + "]";
    }
} else {
    parts = split(getArgument(), "|");
    movies = parts[0];
    results = parts[1];
    if (parts.length > 2)
        options = " " + parts[2];
}
if (!File.isDirectory(movies) || lengthOf(results) <= 1)
    exit("Choose a folder that holds the movies' folders, and another for the results.");

names = getFileList(movies);
Array.sort(names);
done = 0;
for (i = 0; i < names.length; i++) {
    movie = movies + "/" + names[i];
    if (isMovie(movie)) {
        print("Morula: " + names[i]);
        run("Run Pipeline...", "movie=[" + movie + "] results=[" + results + "/" + names[i] + "]" + options);
        done++;
    }
}
print("Morula: finished " + done + " movies.");

// The results may be kept among the movies, in a folder that is still empty at first.
function isMovie(folder) {
    if (!File.isDirectory(folder) || startsWith(File.getName(folder), "."))
        return false;
    inside = getFileList(folder);
    for (j = 0; j < inside.length; j++) {
        manifest = folder + "/" + inside[j] + "morula.json";
        if (inside[j] == "morula.json" || File.exists(manifest))
            return false;
    }
    if (inside.length == 0)
        return false;
    return true;
}
