package morula.python;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What crosses the pipe: named fields, and raw bytes for pixels. */
public final class Message {
    final Map<Object, Object> fields = new LinkedHashMap<>();
    byte[] payload = new byte[0];

    /** Reads a JSON object. */
    public static Message parse(String json) {
        return of(Json.read(json));
    }

    static Message of(Object map) {
        Message message = new Message();
        message.fields.putAll((Map<?, ?>) map);
        return message;
    }

    /** Sets a field to null, text, a number, a boolean, a map, a list or an array. */
    public Message with(String name, Object value) {
        fields.put(name, value);
        return this;
    }

    public Message withPayload(byte[] bytes) {
        payload = bytes;
        return this;
    }

    public byte[] payload() {
        return payload;
    }

    /** Returns whether the field is there and is not null. */
    public boolean has(String name) {
        return fields.get(name) != null;
    }

    public String text(String name) {
        return (String) fields.get(name);
    }

    public boolean flag(String name) {
        return Boolean.TRUE.equals(fields.get(name));
    }

    public double number(String name) {
        return ((Number) fields.get(name)).doubleValue();
    }

    public int integer(String name) {
        return ((Number) fields.get(name)).intValue();
    }

    public List<?> list(String name) {
        return (List<?>) fields.get(name);
    }

    public double[] numbers(String name) {
        return list(name).stream().mapToDouble(item -> ((Number) item).doubleValue()).toArray();
    }

    public int[] integers(String name) {
        return list(name).stream().mapToInt(item -> ((Number) item).intValue()).toArray();
    }

    public Message message(String name) {
        return of(fields.get(name));
    }

    public List<Message> messages(String name) {
        List<Message> messages = new ArrayList<>();
        list(name).forEach(item -> messages.add(of(item)));
        return messages;
    }
}
