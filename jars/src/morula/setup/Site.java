package morula.setup;

import ij.Prefs;
import java.util.stream.Stream;

/** The set-up downloads from two sites. The user may name a mirror for each; the pins hold there too. */
public enum Site {
    CONDA("conda-forge", "CONDA_CHANNEL_ALIAS", "https://conda.anaconda.org"),
    PYPI("PyPI", "PIP_INDEX_URL", "https://pypi.org/simple");

    public final String title;
    public final String usual;
    private final String variable;

    Site(String title, String variable, String usual) {
        this.title = title;
        this.variable = variable;
        this.usual = usual;
    }

    /** Returns the address from the dialog, which may be empty. */
    public String chosen() {
        return Prefs.get(preference(), "");
    }

    public void choose(String address) {
        Prefs.set(preference(), address.trim());
    }

    /** Returns the address to use, with a final slash. Conda's may be given with or without the channel's name. */
    String address() {
        String address = Stream.of(chosen(), System.getenv(variable)).filter(each -> each != null && !each.isEmpty())
                .findFirst().orElse(usual).replaceAll("/+$", "");
        return (this == CONDA && !address.endsWith("/conda-forge") ? address + "/conda-forge" : address) + "/";
    }

    private String preference() {
        return "morula.mirror." + name();
    }
}
