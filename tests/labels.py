from Orange.data import Domain


def with_marks(data, marks):
    """The table with these labels and units, by the columns' names."""

    def marked(variable):
        variable = variable.copy(variable.compute_value)
        variable.attributes.update(marks.get(variable.name, {}))
        return variable

    domain = data.domain
    parts = domain.attributes, domain.class_vars, domain.metas
    return data.transform(Domain(*([*map(marked, part)] for part in parts)))
