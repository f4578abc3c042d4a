// Saves each KLB file of a folder as a TIFF, for tools that cannot read KLB.
// Without a screen, give the two folders as the argument: FROM|TO

if (getArgument() == "") {
    from = getDirectory("The folder of KLB files");
    to = getDirectory("A folder for the TIFF files");
} else {
    folders = split(getArgument(), "|");
    from = folders[0] + File.separator;
    to = folders[1] + File.separator;
}

names = getFileList(from);
saved = 0;
setBatchMode(true);
for (i = 0; i < names.length; i++) {
    if (endsWith(toLowerCase(names[i]), ".klb") && !startsWith(names[i], ".")) {
        showProgress(-i / names.length);
        tiff = to + File.getNameWithoutExtension(names[i]) + ".tif";
        if (File.exists(tiff)) {
            print("Morula: " + tiff + " exists already, and is left as it is.");
        } else {
            // It gets its name when it is whole, so a run that is stopped leaves no half frame.
            partial = to + ".partial.tif";
            run("Open KLB...", "open=[" + from + names[i] + "]");
            saveAs("Tiff", partial);
            close();
            if (File.rename(partial, tiff) != "1")
                exit("Cannot write " + tiff + ". Choose a folder that you can write in.");
            saved++;
        }
    }
}
print("Morula: saved " + saved + " TIFF files in " + to);
