## Where a knowledge base's text may go

resource-tab-outlets = Nơi được gửi tới
outlets-title = Nội dung được gửi tới đâu
outlets-lead = Chia sẻ quyết định ai được đọc kho này. Trang này quyết định mô hình, trợ lý và ứng dụng nào được nhận nội dung của kho thay cho họ.
outlets-only = Chỉ tới những nơi được chọn bên dưới
outlets-only-hint = Dành cho nội dung mật. Khi đó các trợ lý khác, cũng như ứng dụng MCP riêng của từng người, trả lời như thể kho này không tồn tại. Mọi người vẫn đọc được kho tại đây.
outlets-models = Mô hình
outlets-model-other = Một mô hình mà bạn không được dùng
outlets-webhooks = Trợ lý có máy chủ riêng
outlets-servers-hint = Các lựa chọn này chỉ có tác dụng khi bật “Chỉ tới những nơi được chọn bên dưới”. Nếu không, nơi nào cũng có thể nhận nội dung.
outlets-apps-hint = Trợ lý đã đọc kho này có thể dùng ứng dụng được chọn mà không cần hỏi, nếu ứng dụng đó và người dùng cho phép. Với ứng dụng khác, người dùng được hỏi mỗi lần, hoặc lệnh gọi bị từ chối nếu bật “Chỉ tới những nơi được chọn bên dưới”.
outlets-terms = Lựa chọn hết hiệu lực khi mô hình, trợ lý hay ứng dụng đó đổi địa chỉ. Lựa chọn cho trợ lý hay ứng dụng chỉ có tác dụng khi chủ sở hữu kho này còn được xem nó. Lưu sẽ thay cả danh sách, kể cả lựa chọn cho những thứ mà bạn không được xem.
outlets-embedding = Dù bạn chọn gì ở đây, nội dung của kho vẫn được gửi tới máy chủ tìm kiếm mà người vận hành đã thiết lập, để có thể tìm theo ý nghĩa.

## What that means for an agent, told to its editors

advice-closed = Trợ lý này không nhận được gì từ { $bases }, vì nội dung đó không được gửi tới mô hình hay máy chủ của trợ lý.
advice-refusing = Sau khi đọc { $bases }, trợ lý này không dùng được { $app }: nội dung đó không được gửi tới ứng dụng này.
advice-asking-true = Trợ lý này tìm kiếm trước khi trả lời, mà { $app } chưa được chọn là nơi nhận nội dung của { $bases }. Vì vậy trợ lý thường sẽ hỏi trước, kể cả với công cụ được phép chạy không cần hỏi.
advice-asking-false = Sau khi đọc { $bases }, trợ lý này sẽ hỏi trước khi dùng { $app }, kể cả với công cụ được phép chạy không cần hỏi.
advice-change = Chọn nơi được nhận nội dung của { $base }
advice-ask-owner = Chủ sở hữu của { $base } có thể thay đổi điều đó.
