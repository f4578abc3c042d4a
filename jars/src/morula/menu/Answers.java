package morula.menu;

import java.util.HashMap;
import java.util.Map;

/** What a person typed for work that is not yet done. Each command runs on a thread of its own. */
final class Answers {
    private static final ThreadLocal<Map<String, String>> PENDING = ThreadLocal.withInitial(HashMap::new);

    private Answers() {}

    static void keep(String title, Field field) {
        PENDING.get().put(title + "/" + field.key, field.value);
    }

    static void restore(String title, Field field) {
        field.value = PENDING.get().getOrDefault(title + "/" + field.key, field.value);
    }

    static boolean arePending() {
        return !PENDING.get().isEmpty();
    }

    static void drop() {
        PENDING.remove();
    }
}
